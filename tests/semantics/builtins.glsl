// "Built-in functions": zeros, infinities, NaNs and ties. builtins_rounding.glsl has the rest.
#version 460
#include "check.glsl"

void test_min_and_max() {
    CHECK2(min, vec2(0.0, -0.0), vec2(-0.0, 0.0), vec2(0.0, -0.0));
    CHECK2(max, vec2(0.0, -0.0), vec2(-0.0, 0.0), vec2(0.0, -0.0));
    CHECK2(min, vec2(NAN, 2), vec2(1, NAN), vec2(1, 2));
    CHECK2(max, vec2(NAN, 2), vec2(1, NAN), vec2(1, 2));
    CHECK2(min, ODD_NAN, ODD_NAN, NAN);
    CHECK2(max, ODD_NAN, ODD_NAN, NAN);
    CHECK2(min, dvec3(0.0, NAN, 2), dvec3(-0.0, 1, NAN), dvec3(0, 1, 2));
    CHECK2(max, dvec3(0.0, NAN, 2), dvec3(-0.0, 1, NAN), dvec3(0, 1, 2));
}

void test_clamp() {
    CHECK3(clamp, NAN, 2.0, 3.0, 2.0);
    CHECK3(clamp, vec2(NAN, -0.0), 0.0, 1.0, vec2(0.0, -0.0));
}

void test_sign() {
    CHECK1(sign, vec4(NAN, -0.0, F(1u), -INF), vec4(0, 0, 1, -1));
    CHECK1(sign, dvec2(NAN, -0.0), dvec2(0));
}

void test_round() {
    CHECK1(round, vec4(0.5, 1.5, 2.5, -2.5), vec4(0, 2, 2, -2));
    CHECK1(round, vec3(-0.25, 0.49999997, 8388609), vec3(-0.0, 0, 8388609));
    CHECK1(round, dvec2(2.5, -0.5), dvec2(2, -0.0));
}

void test_fract_and_mod() {
    CHECK1(fract, vec4(-1e-10, -0.25, -0.0, INF), vec4(1, 0.75, 0, NAN));
    CHECK2(mod, vec4(-1, 1, -1e-10, -4), vec4(4, -4, 4, 4), vec4(3, -3, 4, 0));
    CHECK2(mod, 1.0, 0.1, 0.0);  // The exact remainder is 0.09999999.
    CHECK2(mod, 1.0, INF, NAN);
}

vec2 parts(float x) {
    float whole, fraction = modf(x, whole);
    return vec2(fraction, whole);
}

void test_modf() {
    CHECK1(parts, -2.75, vec2(-0.75, -2));
    CHECK1(parts, -2.0, vec2(-0.0, -2));
    CHECK1(parts, -0.5, vec2(-0.5, -0.0));
    CHECK1(parts, -0.0, vec2(-0.0));
    CHECK1(parts, INF, vec2(0, INF));
    CHECK1(parts, -INF, vec2(-0.0, -INF));
}

#define SPLIT(T, Pair) \
    Pair split(T x) { int exponent; T significand = frexp(x, exponent); return Pair(significand, exponent); }
SPLIT(float, vec2)
SPLIT(double, dvec2)

void test_frexp_and_ldexp() {
    CHECK1(split, -8.0, vec2(-0.5, 4));
    CHECK1(split, -0.0, vec2(-0.0, 0));
    CHECK1(split, F(3u), vec2(0.75, -147));
    CHECK1(split, D(3ul), dvec2(0.75, -1072));
    CHECK2(ldexp, 0.75, -147, 3u);
    CHECK2(ldexp, 0.5, 128, 0x7f000000u);
    CHECK2(ldexp, -1.0, INT_MIN, -0.0);
    // 1.375 and 2.5 + 2^-22 units: rounding on the way there would make a tie of either.
    CHECK2(ldexp, F(11u), -3, 1u);
    CHECK2(ldexp, F(0x40200001u), -149, 3u);
    CHECK2(ldexp, D(11ul), -3, 1ul);
    CHECK2(ldexp, D(0x4004000000000001ul), -1074, 3ul);
}

void test_mix_and_step() {
    CHECK3(mix, 1e10, 1.0, 1.0, 1.0);
    CHECK3(mix, 1.0, INF, 0.0, NAN);
    CHECK3(mix, INF, 1.0, 1.0, NAN);
    CHECK2(step, vec4(1, NAN, 1, 0), vec4(NAN, 1, 1, -0.0), vec4(1));
    CHECK3(smoothstep, 0.0, 1.0, NAN, 0.0);
}

void test_atan_of_one_argument() {
    for (float y = -9.7; y < 10.0; y += 0.31) SAME(atan(y), atan(y, LATE(1.0)));
}

void test_pow() {
    CHECK2(pow, vec2(1, INF), vec2(INF, 0), vec2(NAN));
    CHECK2(pow, vec4(3, 10, 2, 0), vec4(15, 10, -149, 2), vec4(14348907, 1e10, F(1u), 0));
}

void test_length() {
    CHECK1(length, vec2(1e20, 0), INF);
    CHECK1(length, vec2(1e-30, 0), 0.0);
    CHECK1(length, -1e20, 1e20);
    CHECK2(distance, 0.0, 1e20, 1e20);
    CHECK1(normalize, -1e20, -1.0);
    CHECK1(normalize, vec2(0), vec2(NAN));
    CHECK2(dot, vec2(-1), vec2(0), -0.0);  // The sum does not start from 0.
}

void test_faceforward_and_refract() {
    CHECK3(faceforward, vec2(1, 0), vec2(1, 0), vec2(-1, 0), vec2(1, 0));
    CHECK3(faceforward, vec2(1, 0), vec2(1, 0), vec2(0, 1), vec2(-1, -0.0));
    CHECK3(faceforward, 1.0, NAN, 1.0, -1.0);
    CHECK3(refract, vec2(-1, 0), vec2(0, 1), 2.0, vec2(0));
    CHECK3(refract, vec2(-1, 0), vec2(0, 1), 1.0, vec2(-1, 0));  // k = 0
}

void test_normalised_packing() {
    // Each product rounds to a tie: 0.5, 2.5, and so on.
    CHECK1(packUnorm4x8, vec4(0.5, 2.5, 3.5, 126.5) / 255.0, 0x7e040200u);
    CHECK1(packSnorm4x8, vec4(0.5, -2.5, 3.5, -0.5) / 127.0, 0x0004fe00u);
    CHECK1(packUnorm2x16, vec2(2.5, 3.5) / 65535.0, 0x00040002u);
    CHECK1(packSnorm2x16, vec2(-2.5, 3.5) / 32767.0, 0x0004fffeu);
    CHECK1(packUnorm4x8, vec4(NAN, -1, 2, INF), 0xffff0000u);
    CHECK1(packSnorm4x8, vec4(NAN, -2, 2, -INF), 0x817f8181u);
    CHECK1(unpackSnorm4x8, 0x007f8180u, vec4(-1, -1, 1, 0));
    CHECK1(unpackSnorm2x16, 0x7fff8000u, vec2(-1, 1));
}

void test_half_packing() {
    const float least = 1.0 / 16777216.0;
    CHECK1(packHalf2x16, vec2(2049, 2051), 0x68026800u);
    CHECK1(packHalf2x16, vec2(2049.0002, -0.0), 0x80006801u);
    CHECK1(packHalf2x16, vec2(0.5, 1.5) * least, 0x00020000u);
    CHECK1(packHalf2x16, vec2(0.50000006, 1023.5) * least, 0x04000001u);
    CHECK1(packHalf2x16, vec2(65519.996, 65520), 0x7c007bffu);
    CHECK1(packHalf2x16, vec2(ODD_NAN, -1e30), 0xfc007e00u);
    CHECK1(unpackHalf2x16, 0xfc000001u, vec2(least, -INF));
    CHECK1(unpackHalf2x16, 0x8000fd01u, vec2(NAN, -0.0));
}

void test_noise() {
    CHECK1(noise1, 0.3, 0.0);
    CHECK1(noise2, 0.3, vec2(0));
    CHECK1(noise3, vec2(0.3), vec3(0));
    CHECK1(noise4, vec3(0.3), vec4(0));
}
