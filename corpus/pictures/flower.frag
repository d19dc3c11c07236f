// Polar coordinates, in the dialect of WebGL 1: constant loop bounds, and gl_FragColor.
// `glslrun compat flower.frag` lists the other versions that accept it.
//
// glslrun-snapshot picture: run --size 128x128 --uniform 'resolution=vec2(128)'
#version 100
precision highp float;

uniform vec2 resolution;

void main() {
    vec2 p = (2.0 * gl_FragCoord.xy - resolution) / resolution.y;
    float radius = length(p), pixel = 2.0 / resolution.y;
    float angle = radius > 0.0 ? atan(p.y, p.x) : 0.0; // atan(0, 0) is undefined.
    vec3 c = vec3(0.05, 0.2, 0.22) * (1.3 - 0.5 * radius);
    for (int i = 0; i < 6; i++) {
        float layer = float(i), size = 0.92 - 0.15 * layer;
        float edge = size * (0.72 + 0.28 * abs(cos(5.0 * angle + 1.5708 * layer)));
        vec3 petal = mix(vec3(0.9, 0.2, 0.45), vec3(1.0, 0.85, 0.35), layer / 5.0);
        c *= 0.6 + 0.4 * smoothstep(0.0, 0.09, radius - edge);
        c = mix(petal + 0.3 * (radius / size - 0.7), c, smoothstep(-pixel, pixel, radius - edge));
    }
    gl_FragColor = vec4(c, 1.0);
}
