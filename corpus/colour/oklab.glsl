// Björn Ottosson's Oklab, from linear sRGB. A matrix constructor takes columns, so a matrix written
// in rows goes on the right of the vector. pow() of a negative number is undefined.

const mat3 TO_CONES = mat3(
    0.4122214708, 0.5363325363, 0.0514459929,
    0.2119034982, 0.6806995451, 0.1073969566,
    0.0883024619, 0.2817188376, 0.6299787005);
const mat3 TO_LAB = mat3(
    0.2104542553, 0.7936177850, -0.0040720468,
    1.9779984951, -2.4285922050, 0.4505937099,
    0.0259040371, 0.7827717662, -0.8086757660);

vec3 toOklab(vec3 rgb) {
    vec3 cones = rgb * TO_CONES;
    return sign(cones) * pow(abs(cones), vec3(1.0 / 3.0)) * TO_LAB;
}

vec3 fromOklab(vec3 lab) {
    vec3 root = lab * inverse(TO_LAB);
    return root * root * root * inverse(TO_CONES);
}

#ifdef GLSLRUN_TEST
void test_white_and_red() {
    assert_near(toOklab(vec3(1)), vec3(1, 0, 0), 1e-5);
    assert_near(toOklab(vec3(1, 0, 0)), vec3(0.62796, 0.22486, 0.12585), 1e-4);
}

void test_round_trip_outside_the_gamut() {
    vec3 colour = vec3(-0.5, 0.1, 0.9);
    assert_near(fromOklab(toOklab(colour)), colour, 1e-5);
}
#endif
