// Hue, saturation and value, each from 0 to 1. Grey has no hue, and must not divide by zero.

vec3 hsvToRgb(vec3 hsv) {
    vec3 k = mod(vec3(5, 3, 1) + 6.0 * hsv.x, 6.0);
    return hsv.z * (1.0 - hsv.y * clamp(min(k, 4.0 - k), 0.0, 1.0));
}

vec3 rgbToHsv(vec3 c) {
    float value = max(c.r, max(c.g, c.b)), chroma = value - min(c.r, min(c.g, c.b));
    if (chroma == 0.0) return vec3(0, 0, value);
    float sector = value == c.r ? (c.g - c.b) / chroma
                 : value == c.g ? (c.b - c.r) / chroma + 2.0
                                : (c.r - c.g) / chroma + 4.0;
    return vec3(fract(sector / 6.0), chroma / value, value);
}

#ifdef GLSLRUN_TEST
void test_to_rgb() {
    assert_near(hsvToRgb(vec3(0.6, 0.75, 0.8)), vec3(0.2, 0.44, 0.8), 1e-5);
}

void test_to_hsv() {
    assert_near(rgbToHsv(vec3(0.9, 0.2, 0.4)), vec3(0.952381, 0.777778, 0.9), 1e-5);
    assert_near(rgbToHsv(vec3(0.1, 0.7, 0.3)), vec3(0.388889, 0.857143, 0.7), 1e-5);
}

void test_black() {
    assert_eq(rgbToHsv(vec3(0)), vec3(0));
}
#endif
