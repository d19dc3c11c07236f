#version 430
// bench: vertices=614400
// Rolling terrain in perspective: 320 x 320 cells, each of two triangles a few pixels large.
uniform vec2 resolution;
out vec3 position;
out vec3 normal;
out vec2 uv;

const int CELLS = 320;
const ivec2 CORNERS[6] = ivec2[](ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(0, 1), ivec2(1, 0), ivec2(1, 1));

void main() {
    int cell = gl_VertexID / 6;
    uv = vec2(ivec2(cell % CELLS, cell / CELLS) + CORNERS[gl_VertexID % 6]) / float(CELLS);
    vec2 p = uv * 2.0 - 1.0, s = sin(7.0 * p), c = cos(7.0 * p);
    float ripple = 19.0 * p.x + 13.0 * p.y;
    position = vec3(p, 0.14 * s.x * c.y + 0.02 * sin(ripple));
    vec2 slope = 0.98 * vec2(c.x * c.y, -s.x * s.y) + 0.02 * vec2(19.0, 13.0) * cos(ripple);
    normal = normalize(vec3(-slope, 1.0));

    const mat3 tilt = mat3(1.0, 0.0, 0.0, 0.0, 0.8, -0.6, 0.0, 0.6, 0.8);
    vec3 eye = tilt * position - vec3(0.0, -0.15, 2.6);
    gl_Position = vec4(2.4 * eye.xy * vec2(resolution.y / resolution.x, 1.0), -1.5 * eye.z - 2.5, -eye.z);
}
