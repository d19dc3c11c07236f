#version 430
// bench: size=384
// A temple on an island at sunset: marched shapes, materials, shadows, clouds and reflecting water.
uniform vec2 resolution;
out vec4 color;

const float PI = 3.14159265;
const float FAR = 40.0;
const vec3 SUN = vec3(-0.72, 0.34, -0.605);
const int NOTHING = 0, GROUND = 1, MARBLE = 2, COPPER = 3, GOLD = 4, LEAVES = 5;

struct Hit {
    float distance;
    int material;
};

struct Surface {
    vec3 albedo;
    float gloss;
    float metal;
};

float hash(vec2 cell) {
    uvec2 q = uvec2(ivec2(cell)) * uvec2(0x9e3779b1u, 0x85ebca77u);
    uint h = (q.x ^ q.y ^ (q.x >> 15)) * 0x2c1b3c6du;
    return float(h >> 8) / 16777216.0;
}

float noise(vec2 p) {
    vec2 cell = floor(p), w = smoothstep(0.0, 1.0, p - cell);
    return mix(mix(hash(cell), hash(cell + vec2(1.0, 0.0)), w.x),
               mix(hash(cell + vec2(0.0, 1.0)), hash(cell + 1.0), w.x), w.y);
}

float fbm(vec2 p, int octaves) {
    float sum = 0.0, amplitude = 0.5;
    for (int i = 0; i < octaves; i++) {
        sum += amplitude * noise(p);
        p = mat2(1.6, 1.2, -1.2, 1.6) * p;
        amplitude *= 0.5;
    }
    return sum;
}

mat2 turn(float angle) {
    float c = cos(angle), s = sin(angle);
    return mat2(c, s, -s, c);
}

float cylinder(vec3 p, float radius, float halfHeight) {
    vec2 d = vec2(length(p.xz) - radius, abs(p.y) - halfHeight);
    return min(max(d.x, d.y), 0.0) + length(max(d, 0.0));
}

float box(vec3 p, vec3 halfSize) {
    vec3 d = abs(p) - halfSize;
    return min(max(d.x, max(d.y, d.z)), 0.0) + length(max(d, 0.0));
}

float torus(vec3 p, float major, float minor) {
    return length(vec2(length(p.xz) - major, p.y)) - minor;
}

float blend(float a, float b, float k) {
    float h = max(k - abs(a - b), 0.0) / k;
    return min(a, b) - 0.25 * h * h * k;
}

Hit nearer(Hit a, Hit b) {
    return a.distance < b.distance ? a : b;
}

// Folds space into one of `count` wedges around the y axis.
vec3 wedge(vec3 p, float count) {
    float sector = 2.0 * PI / count;
    p.xz = turn(-sector * round(atan(p.z, p.x) / sector)) * p.xz;
    return p;
}

Hit temple(vec3 p) {
    float steps = min(cylinder(p - vec3(0.0, 0.5, 0.0), 2.1, 0.2), cylinder(p - vec3(0.0, 0.75, 0.0), 1.8, 0.1));
    vec3 q = wedge(p, 10.0) - vec3(1.45, 1.7, 0.0);
    float column = cylinder(q, 0.12 - 0.015 * q.y, 0.9);
    q.y = abs(q.y) - 0.82;
    column = blend(column, box(q, vec3(0.16, 0.04, 0.16)), 0.08);
    float lintel = max(cylinder(p - vec3(0.0, 2.68, 0.0), 1.7, 0.12), 1.2 - length(p.xz));
    Hit hit = Hit(min(min(steps, lintel) - 0.02, column), MARBLE);

    float dome = max(length(p - vec3(0.0, 2.3, 0.0)) - 1.6, 2.8 - p.y);
    hit = nearer(hit, Hit(blend(dome, length(p - vec3(0.0, 4.05, 0.0)) - 0.13, 0.2), COPPER));

    q = p - vec3(0.0, 1.6, 0.0);
    float orrery = length(q) - 0.25;
    for (int i = 0; i < 2; i++) {
        q.xy = turn(0.7) * q.xy;
        q.yz = turn(0.9) * q.yz;
        orrery = min(orrery, torus(q, 0.45 + 0.15 * float(i), 0.03));
    }
    return nearer(hit, Hit(orrery, GOLD));
}

Hit world(vec3 p) {
    float height = 0.9 * exp(-0.05 * dot(p.xz, p.xz)) - 0.6 + 0.4 * noise(p.xz * 0.9);
    Hit hit = Hit(0.8 * (p.y - height), GROUND);

    vec3 q = vec3(abs(p.x) - 3.1, p.y - 1.0, p.z + 0.4);
    float tree = 0.3 * (length(q / vec3(0.38, 1.2, 0.38)) - 1.0);
    if (tree < 0.2) tree += 0.05 * noise(vec2(9.0 * (p.x + p.z), 7.0 * p.y));
    hit = nearer(hit, Hit(tree, LEAVES));

    float bound = length(p - vec3(0.0, 1.8, 0.0)) - 2.7;
    return nearer(hit, bound > 0.8 ? Hit(bound, MARBLE) : temple(p));
}

Hit march(vec3 origin, vec3 direction, float limit) {
    float t = 0.02;
    for (int i = 0; i < 100 && t < limit; i++) {
        Hit hit = world(origin + t * direction);
        if (hit.distance < 0.001 * t) return Hit(t, hit.material);
        t += hit.distance;
    }
    return Hit(limit, NOTHING);
}

vec3 normalAt(vec3 p) {
    const vec2 e = vec2(0.002, -0.002);
    return normalize(e.xyy * world(p + e.xyy).distance + e.yyx * world(p + e.yyx).distance
                   + e.yxy * world(p + e.yxy).distance + e.xxx * world(p + e.xxx).distance);
}

float shadow(vec3 p) {
    float light = 1.0, t = 0.05;
    for (int i = 0; i < 28; i++) {
        float d = world(p + t * SUN).distance;
        light = min(light, 10.0 * d / t);
        t += clamp(d, 0.04, 0.6);
        if (light < 0.01 || t > 8.0) break;
    }
    return smoothstep(0.0, 1.0, light);
}

float occlusion(vec3 p, vec3 n) {
    float hidden = 0.0;
    for (int i = 1; i <= 4; i++) {
        float reach = 0.07 * float(i);
        hidden += (reach - world(p + reach * n).distance) * exp2(-float(i));
    }
    return clamp(1.0 - 5.0 * hidden, 0.0, 1.0);
}

vec3 haze(vec3 direction) {
    float glow = max(dot(direction, SUN), 0.001);
    vec3 c = mix(vec3(0.95, 0.55, 0.35), vec3(0.1, 0.25, 0.6), sqrt(clamp(1.8 * direction.y, 0.0, 1.0)));
    return c + vec3(1.0, 0.55, 0.2) * (0.5 * pow(glow, 8.0) + 2.0 * pow(glow, 200.0));
}

vec3 sky(vec3 direction) {
    vec3 c = haze(direction);
    if (direction.y <= 0.02) return c;
    float cloud = fbm(1.5 * direction.xz / direction.y + 7.0, 5);
    float cover = smoothstep(0.45, 0.75, cloud) * smoothstep(0.02, 0.2, direction.y);
    return mix(c, vec3(1.1, 0.8, 0.7) * (1.4 - cloud), cover);
}

Surface surfaceAt(vec3 p, int material) {
    switch (material) {
    case GROUND: {
        float grain = fbm(5.0 * p.xz, 3);
        vec3 c = mix(vec3(0.6, 0.48, 0.3), vec3(0.12, 0.25, 0.05), smoothstep(0.15, 0.3, p.y + 0.2 * grain));
        return Surface(c * (0.6 + 0.8 * grain), 4.0, 0.0);
    }
    case MARBLE: {
        float vein = abs(sin(4.0 * (p.x + p.y) + 7.0 * fbm(2.0 * (p.xz + p.y), 4)));
        return Surface(mix(vec3(0.45, 0.42, 0.42), vec3(0.85, 0.8, 0.72), sqrt(vein)), 40.0, 0.1);
    }
    case COPPER:
        return Surface(mix(vec3(0.6, 0.25, 0.12), vec3(0.15, 0.45, 0.38), noise(4.0 * p.xz)), 24.0, 0.4);
    case GOLD:
        return Surface(vec3(1.0, 0.7, 0.2), 80.0, 0.9);
    default:
        return Surface(vec3(0.05, 0.16, 0.05), 6.0, 0.0);
    }
}

vec3 shade(vec3 p, vec3 direction, int material) {
    vec3 n = normalAt(p);
    Surface surface = surfaceAt(p, material);
    float direct = max(dot(n, SUN), 0.0);
    if (direct > 0.0) direct *= shadow(p + 0.01 * n);
    float highlight = pow(max(dot(n, normalize(SUN - direction)), 0.001), surface.gloss);
    vec3 ambient = mix(vec3(0.4, 0.3, 0.25), vec3(0.4, 0.5, 0.7), 0.5 + 0.5 * n.y) * occlusion(p, n);
    vec3 c = surface.albedo * (ambient + vec3(2.6, 1.8, 1.1) * direct * (1.0 + highlight));
    return mix(c, surface.albedo * haze(reflect(direction, n)), surface.metal);
}

vec3 waterNormal(vec2 p) {
    vec2 slope = vec2(0.0), heading = vec2(0.8, 0.6);
    float frequency = 2.0;
    for (int i = 0; i < 5; i++) {
        slope += 0.012 * heading * cos(frequency * dot(heading, p) + float(i));
        heading = turn(2.4) * heading;
        frequency *= 1.5;
    }
    return normalize(vec3(-slope.x, 1.0, -slope.y));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 uv = (2.0 * fragCoord - resolution) / resolution.y;
    vec3 origin = vec3(2.5, 2.0, 9.0);
    vec3 forward = normalize(vec3(0.0, 1.2, 0.0) - origin);
    vec3 right = normalize(cross(forward, vec3(0.0, 1.0, 0.0)));
    vec3 direction = mat3(right, cross(right, forward), forward) * normalize(vec3(uv, 1.9));

    vec3 c = vec3(0.0);
    float weight = 1.0;
    for (int bounce = 0; bounce < 2; bounce++) {
        float water = direction.y < 0.0 ? -origin.y / direction.y : 1e9;
        Hit hit = march(origin, direction, min(water, FAR));
        if (hit.material != NOTHING) {
            vec3 lit = shade(origin + hit.distance * direction, direction, hit.material);
            c += weight * mix(haze(direction), lit, exp(-0.008 * hit.distance));
            break;
        }
        if (direction.y >= 0.0) {
            c += weight * sky(direction);
            break;
        }
        origin += water * direction;
        vec3 n = normalize(mix(vec3(0.0, 1.0, 0.0), waterNormal(origin.xz), exp(-0.05 * water)));
        float fresnel = 0.2 + 0.8 * pow(clamp(1.0 + dot(direction, n), 0.001, 1.0), 4.0);
        c += weight * (1.0 - fresnel) * vec3(0.01, 0.06, 0.08);
        weight *= fresnel;
        direction = reflect(direction, n);
    }

    c = (1.0 - exp(-1.3 * c)) * (1.0 - 0.12 * dot(uv, uv));
    fragColor = vec4(pow(max(c, 0.0001), vec3(0.4545)), 1.0);
}

void main() {
    mainImage(color, gl_FragCoord.xy);
}
