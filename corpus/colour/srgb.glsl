// The sRGB transfer function. mix() with a bvec selects, so each channel takes its own branch.

vec3 toLinear(vec3 c) {
    return mix(pow((c + 0.055) / 1.055, vec3(2.4)), c / 12.92, lessThanEqual(c, vec3(0.04045)));
}

vec3 toSrgb(vec3 c) {
    return mix(1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, c * 12.92, lessThanEqual(c, vec3(0.0031308)));
}

#ifdef GLSLRUN_TEST
void test_known_values() {
    assert_near(toLinear(vec3(0.02, 0.5, 1)), vec3(0.001548, 0.214041, 1.0), 1e-5);
}

void test_every_byte_survives_a_round_trip() {
    for (int i = 0; i < 256; i++) {
        vec3 grey = vec3(i) / 255.0;
        assert_near(toSrgb(toLinear(grey)), grey, 1e-5);
    }
}
#endif
