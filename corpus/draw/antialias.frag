// fwidth() measures a pixel in the units of any function, which gives contours one width at any
// slope. Take derivatives before `discard` or a branch that differs between pixels.
//
// glslrun-snapshot contours: run --size 128x128
#version 330

out vec4 colour;

void main() {
    vec2 p = gl_FragCoord.xy / 64.0 - 1.0;
    float height = 8.0 * sqrt(distance(p, vec2(0.4, 0.2)) * distance(p, vec2(-0.4, -0.2)));
    float pixels = abs(fract(height) - 0.5) / max(fwidth(height), 1e-6);
    if (length(p) > 0.98) discard;
    vec3 ground = mix(vec3(1, 0.85, 0.5), vec3(0.1, 0.5, 0.6), height / 8.0);
    colour = vec4(mix(vec3(0.1, 0.1, 0.2), ground, smoothstep(0.0, 1.2, pixels)), 1);
}
