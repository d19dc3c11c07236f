#version 430
// bench: size=1024
in vec3 position;
in vec3 normal;
in vec2 uv;
out vec4 color;

void main() {
    vec3 n = normalize(normal);
    vec3 albedo = mix(vec3(0.2, 0.5, 0.2), vec3(0.8, 0.7, 0.6), smoothstep(-0.05, 0.12, position.z));
    vec2 grid = abs(fract(uv * 16.0) - 0.5);
    albedo *= 1.0 - 0.3 * smoothstep(0.42, 0.5, max(grid.x, grid.y));
    color = vec4(albedo * (0.2 + max(dot(n, vec3(0.48, -0.36, 0.8)), 0.0)), 1.0);
}
