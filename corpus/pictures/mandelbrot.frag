// The Mandelbrot set. A fractional count of iterations removes the bands between colours.
//
// glslrun-snapshot picture: run --size 128x128 --uniform 'resolution=vec2(128)'
#version 330

uniform vec2 resolution;
out vec4 colour;

// Negative for a point that does not escape.
float escapeTime(vec2 c) {
    vec2 z = vec2(0);
    for (int i = 1; i <= 100; i++) {
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        if (dot(z, z) > 256.0) return float(i) + 3.0 - log2(log2(dot(z, z)));
    }
    return -1.0;
}

void main() {
    float time = escapeTime((gl_FragCoord.xy - 0.5 * resolution) * 2.7 / resolution.y - vec2(0.7, 0));
    vec3 glow = smoothstep(vec3(6, 2, -6), vec3(24, 30, 14), vec3(time));
    glow.b *= 1.0 - 0.6 * smoothstep(12.0, 28.0, time);
    colour = vec4(time < 0.0 ? vec3(0.02, 0.01, 0.06) : glow, 1);
}

#ifdef GLSLRUN_TEST
void test_periodic_points_stay() {
    assert(escapeTime(vec2(-1, 0)) < 0.0);
    assert(escapeTime(vec2(0, 1)) < 0.0);
}

void test_one_escapes() {
    // 1, 2, 5, 26
    assert_near(escapeTime(vec2(1, 0)), 3.767204, 1e-5);
}
#endif
