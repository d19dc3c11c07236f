// Value noise blends hashes of the four nearest lattice points; fbm() sums octaves of it.
//
// glslrun-snapshot octaves: eval --tolerance 1e-5 -- vec2 p = vec2(1.25, -3.5); vec3(fbm(p, 1), fbm(p, 2), fbm(p, 5))

#include "pcg.glsl"

float valueNoise(vec2 p) {
    ivec2 cell = ivec2(floor(p));
    vec2 t = fract(p);
    t = t * t * t * (t * (6.0 * t - 15.0) + 10.0);
    return mix(
        mix(hashCell(cell), hashCell(cell + ivec2(1, 0)), t.x),
        mix(hashCell(cell + ivec2(0, 1)), hashCell(cell + ivec2(1, 1)), t.x),
        t.y);
}

float fbm(vec2 p, int octaves) {
    float sum = 0.0, scale = 1.0;
    for (int i = 0; i < octaves; i++, scale *= 2.0) {
        sum += valueNoise(p * scale + 17.0 * float(i)) * 0.5 / scale;
    }
    return sum;
}

#ifdef GLSLRUN_TEST
void test_known_value() {
    assert_near(valueNoise(vec2(2.25, -7.75)), 0.620705, 1e-5);
}

void test_passes_through_the_lattice() {
    assert_eq(valueNoise(vec2(3, -4)), hashCell(ivec2(3, -4)));
}

void test_has_no_seam_at_zero() {
    assert_near(valueNoise(vec2(-0.001, 0.3)), valueNoise(vec2(0.001, 0.3)), 1e-4);
}
#endif
