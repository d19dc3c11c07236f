// Newton's method on z^5 = 1, with complex numbers as vec2. Hue shows which root a point finds.
//
// glslrun-snapshot picture: run --size 128x128 --uniform 'resolution=vec2(128)'
#version 330

uniform vec2 resolution;
out vec4 colour;

vec2 times(vec2 a, vec2 b) {
    return mat2(a.x, a.y, -a.y, a.x) * b;
}

// (4z + z^-4) / 5. Inverting first, with a floor on the divisor, keeps everything finite.
vec2 improve(vec2 z) {
    vec2 w = vec2(z.x, -z.y) / max(dot(z, z), 1e-6);
    w = times(w, w);
    return (4.0 * z + times(w, w)) / 5.0;
}

void main() {
    vec2 z = (gl_FragCoord.xy - 0.5 * resolution) * 3.0 / resolution.y;
    float effort = 0.0;
    for (int i = 0; i < 32; i++) {
        vec2 next = improve(z);
        effort += smoothstep(0.0, 0.1, distance(z, next));
        z = next;
    }
    vec2 root = z / max(length(z), 1e-6);
    vec3 hue = 0.62 + 0.38 * (root * mat3x2(1.0, 0.0, -0.3, 0.8, -0.5, -0.85));
    colour = vec4(hue * exp(-0.075 * effort) * 1.1, 1);
}

#ifdef GLSLRUN_TEST
void test_one_step() {
    assert_near(improve(vec2(0.5, 1)), vec2(0.36416, 0.92288), 1e-5);
}
#endif
