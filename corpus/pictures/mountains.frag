// Ridges at dusk, from layers of noise. It includes its noise from another file, by the extension
// that glslang and glslc use.
//
// glslrun-snapshot picture: run --size 128x128 --uniform 'resolution=vec2(128)'
#version 400
#extension GL_GOOGLE_include_directive : require

#include "../hash/noise.glsl"

uniform vec2 resolution;
out vec4 colour;

void main() {
    vec2 p = gl_FragCoord.xy / resolution.y;
    float pixel = 1.0 / resolution.y, sun = distance(p, vec2(0.66, 0.68));
    vec3 c = mix(vec3(1, 0.7, 0.45), vec3(0.4, 0.3, 0.55), smoothstep(0.5, 1.1, p.y));
    c = mix(vec3(1, 0.96, 0.8), c + 0.3 * exp(-8.0 * sun), smoothstep(0.09, 0.09 + pixel, sun));
    for (float layer = 0.0; layer < 5.0; layer++) {
        float ridge = 0.46 - 0.115 * layer + 0.3 * fbm(vec2(3.0 * p.x, 7.3 * layer), 5);
        vec3 rock = mix(vec3(0.8, 0.45, 0.48), vec3(0.07, 0.06, 0.18), layer / 4.0);
        rock = mix(rock, vec3(1, 0.7, 0.6), clamp(ridge - p.y, 0.0, 0.3) * (2.0 - 0.45 * layer));
        c = mix(rock, c, smoothstep(-pixel, pixel, p.y - ridge));
    }
    colour = vec4(c, 1);
}
