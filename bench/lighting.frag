#version 430
// bench: size=1024
// A deferred lighting pass: skinning, changes of space, and six projected spot lights.
uniform vec2 resolution;
out vec4 color;

const float PI = 3.14159265;
const int LIGHTS = 6;

mat3 rotation(vec3 axis, float angle) {
    mat3 k = mat3(0.0, axis.z, -axis.y, -axis.z, 0.0, axis.x, axis.y, -axis.x, 0.0);
    return mat3(1.0) + sin(angle) * k + (1.0 - cos(angle)) * (k * k);
}

mat4 placement(mat3 linear, vec3 offset) {
    mat4 m = mat4(linear);
    m[3].xyz = offset;
    return m;
}

mat4 lookAt(vec3 eye, vec3 target) {
    vec3 back = normalize(eye - target);
    vec3 right = normalize(cross(vec3(0.0, 1.0, 0.0), back));
    mat3 turn = transpose(mat3(right, cross(back, right), back));
    return placement(turn, -(turn * eye));
}

mat4 perspective(float fov, float aspect, float near, float far) {
    float f = 1.0 / tan(0.5 * fov), depth = near - far;
    return mat4(f / aspect, 0.0, 0.0, 0.0,
                0.0, f, 0.0, 0.0,
                0.0, 0.0, (far + near) / depth, -1.0,
                0.0, 0.0, 2.0 * far * near / depth, 0.0);
}

vec3 brdf(vec3 n, vec3 v, vec3 l, vec3 albedo, float roughness, float metal) {
    vec3 h = normalize(v + l);
    float nl = max(dot(n, l), 0.0), nv = max(dot(n, v), 0.001), nh = max(dot(n, h), 0.0);
    float a2 = roughness * roughness * roughness * roughness;
    float d = nh * nh * (a2 - 1.0) + 1.0;
    float k = (roughness + 1.0) * (roughness + 1.0) / 8.0;
    float visibility = 0.25 / (mix(nl, 1.0, k) * mix(nv, 1.0, k));
    vec3 f0 = mix(vec3(0.04), albedo, metal);
    vec3 fresnel = f0 + (1.0 - f0) * pow(clamp(1.0 - dot(h, v), 0.001, 1.0), 5.0);
    return ((1.0 - fresnel) * (1.0 - metal) * albedo / PI + fresnel * visibility * a2 / (PI * d * d)) * nl;
}

vec3 toneMap(vec3 c) {
    const mat3 into = mat3(0.597, 0.076, 0.028, 0.355, 0.908, 0.134, 0.048, 0.016, 0.838);
    c = into * c;
    return clamp(inverse(into) * (c / (c + 0.6)), 0.001, 1.0);
}

void main() {
    vec2 uv = gl_FragCoord.xy / resolution * 2.0 - 1.0;
    float aspect = resolution.x / resolution.y;

    // A quilted sheet, bent by three bones.
    vec2 phase = uv * 4.0 * PI, s = sin(phase), c = cos(phase);
    vec4 rest = vec4(uv * 2.0, 0.08 * s.x * s.y, 1.0);
    vec3 tangent = normalize(vec3(1.0, 0.0, 0.5 * c.x * s.y));
    vec3 bitangent = normalize(vec3(0.0, 1.0, 0.5 * s.x * c.y));
    mat3 frame = mat3(tangent, bitangent, cross(tangent, bitangent));
    float t = uv.x * 0.5 + 0.5;
    mat4 skin = (1.0 - t) * (1.0 - t) * placement(rotation(vec3(0.0, 1.0, 0.0), 0.4 * aspect), vec3(0.0, 0.0, -0.3))
              + 2.0 * t * (1.0 - t) * placement(rotation(vec3(1.0, 0.0, 0.0), -0.3 * aspect), vec3(0.0, 0.1, 0.2))
              + t * t * placement(rotation(vec3(0.0, 0.8, 0.6), -0.5 * aspect), vec3(0.1, 0.0, -0.2));
    vec4 world = skin * rest;
    mat4 view = lookAt(vec3(0.4, 0.6, 5.0 * aspect), vec3(0.0));
    mat4 modelView = view * skin;
    vec3 p = (modelView * rest).xyz;
    vec3 bump = vec3(0.08 * (fract(uv * 24.0) - 0.5), 1.0);
    vec3 n = normalize(transpose(inverse(mat3(modelView))) * frame * bump);
    vec3 v = normalize(-p);

    float metal = smoothstep(-0.1, 0.1, s.x * s.y);
    vec3 albedo = mix(vec3(0.7, 0.7, 0.75), vec3(1.0, 0.76, 0.34), metal);
    vec3 sum = 0.03 * albedo;
    for (int i = 0; i < LIGHTS; i++) {
        float angle = 2.0 * PI * float(i) / float(LIGHTS);
        vec3 position = rotation(vec3(0.0, 0.0, 1.0), angle) * vec3(2.0, 0.0, 3.0);
        vec4 clip = perspective(0.9, aspect, 0.1, 20.0) * lookAt(position, vec3(0.4 * position.xy, 0.0)) * world;
        float cone = 1.0 - smoothstep(0.6, 1.0, length(clip.xy / clip.w));
        vec3 toLight = (view * vec4(position, 1.0)).xyz - p;
        vec3 tint = 0.6 + 0.4 * cos(angle + vec3(0.0, 2.1, 4.2));
        sum += brdf(n, v, normalize(toLight), albedo, mix(0.7, 0.4, metal), metal) * tint * 9.0 * cone / dot(toLight, toLight);
    }
    color = vec4(pow(toneMap(sum), vec3(0.4545)), 1.0);
}
