// "Numbers". From 2^24 = 16777216 on, floats are 2 apart; so are doubles from 2^53.
#version 460
#include "check.glsl"

void test_ties_go_to_even() {
    OPERATOR(16777216.0, +, 1.0, 16777216.0);
    OPERATOR(16777218.0, +, 1.0, 16777220.0);
    OPERATOR(-16777218.0, -, 1.0, -16777220.0);
    OPERATOR(4097.0, *, 4097.0, 16785408.0);  // 16785409
    OPERATOR(4097.0, *, 4099.0, 16793604.0);  // 16793603
    OPERATOR(9007199254740992.0lf, +, 1.0lf, 9007199254740992.0lf);
    OPERATOR(9007199254740994.0lf, +, 1.0lf, 9007199254740996.0lf);
}

void test_division_and_roots_round_once() {
    // Multiplying by a rounded third gives ...556 and ...aaa.
    OPERATOR(5.0, /, 3.0, 0x3fd55555u);
    OPERATOR(5.0lf, /, 3.0lf, 0x3ffaaaaaaaaaaaabul);
    CHECK1(sqrt, 2.0, 0x3fb504f3u);
    CHECK1(sqrt, 2.0lf, 0x3ff6a09e667f3bcdul);
}

void test_denormals_are_kept() {
    OPERATOR(F(0x00800000u), -, F(1u), 0x007fffffu);
    OPERATOR(F(3u), *, 0.5, 2u);
    OPERATOR(F(5u), /, 2.0, 2u);
    OPERATOR(F(1u), >, 0.0, true);
    CHECK1(sqrt, F(2u), 0x1a800000u);  // 2^-74
    CHECK1(double, F(1u), 0x36a0000000000000ul);  // 2^-149
    OPERATOR(D(3ul), *, 0.5lf, 2ul);
}

void test_the_sign_of_zero_is_kept() {
    OPERATOR(-0.0, +, 0.0, 0u);
    OPERATOR(-0.0, +, -0.0, 0x80000000u);
    OPERATOR(-0.0, -, 0.0, 0x80000000u);
    OPERATOR(0.0, -, 0.0, 0u);
    OPERATOR(-1.0, *, 0.0, 0x80000000u);
    OPERATOR(1.0, /, -0.0, 0xff800000u);
    CHECK1(-, 0.0, 0x80000000u);
    CHECK1(sqrt, -0.0, 0x80000000u);
    OPERATOR(-0.0lf, +, 0.0lf, 0ul);
}

void test_fma_rounds_once() {
    CHECK3(fma, 4097.0, 4097.0, -16785408.0, 1.0);
    // A sum in double precision would lose the addend that breaks the tie.
    CHECK3(fma, 4097.0, 4097.0, 1e-20, 16785410.0);
    CHECK3(fma, 134217729.0lf, 134217729.0lf, -18014398777917440.0lf, 1.0lf);
}

#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#define SUM(a, b, c) ((a) + (b) + (c))
#define PRODUCT(a, b, c) ((a) * (b) * (c))

void test_nothing_else_is_fused_or_reassociated() {
    CHECK3(MULTIPLY_ADD, 4097.0, 4097.0, -16785408.0, 0.0);
    CHECK3(MULTIPLY_ADD, 134217729.0lf, 134217729.0lf, -18014398777917440.0lf, 0.0lf);
    CHECK3(SUM, 1.0, 16777216.0, -16777216.0, 0.0);
    CHECK3(SUM, 16777216.0, 1.0, 1.0, 16777216.0);
    CHECK3(PRODUCT, 1e30, 1e30, 1e-30, INF);
    precise float unfused = LATE(4097.0) * 4097.0 - 16785408.0;
    precise float fused = fma(LATE(4097.0), 4097.0, -16785408.0);
    SAME(vec2(unfused, fused), vec2(0, 1));
}

#define MINUS_ITSELF(x) ((x) - (x))
#define NEGATED_TWICE(x) (-(-(x)))

void test_arithmetic_makes_one_nan() {
    CHECK1(MINUS_ITSELF, INF, NAN);
    OPERATOR(INF, *, 0.0, NAN);
    OPERATOR(0.0, /, 0.0, NAN);
    OPERATOR(ODD_NAN, +, -0.0, NAN);
    OPERATOR(ODD_NAN, -, 0.0, NAN);
    OPERATOR(ODD_NAN, *, 1.0, NAN);
    OPERATOR(ODD_NAN, /, 1.0, NAN);
    CHECK1(-, NAN, NAN);
    CHECK1(NEGATED_TWICE, ODD_NAN, NAN);
    CHECK1(abs, ODD_NAN, NAN);
    CHECK1(floor, ODD_NAN, NAN);
    CHECK3(fma, 1.0, 1.0, ODD_NAN, NAN);
    CHECK1(float, ODD_DOUBLE_NAN, NAN);
    CHECK1(double, ODD_NAN, DOUBLE_NAN);
    OPERATOR(0.0lf, /, 0.0lf, DOUBLE_NAN);
    CHECK1(-, ODD_DOUBLE_NAN, DOUBLE_NAN);
    CHECK1(abs, ODD_DOUBLE_NAN, DOUBLE_NAN);
}

#define SELECTED(x, y) mix(x, y, (x) > 0.0)
#define SWIZZLED(v) vec3(1, v, 2).zyx.y

void test_copies_keep_a_nan() {
    CHECK1(floatBitsToUint, ODD_NAN, 0xffa12345u);
    CHECK1(doubleBitsToUint64, ODD_DOUBLE_NAN, 0xfff4000000012345ul);
    CHECK2(SELECTED, 1.0, ODD_NAN, 0xffa12345u);
    CHECK1(SWIZZLED, ODD_NAN, 0xffa12345u);
    float stored[3] = float[](0, 0, 0);
    stored[LATE(1)] = ODD_NAN;
    SAME(stored[1], 0xffa12345u);
}

#define EQUALS_ITSELF(x) ((x) == (x))
#define NOT_LESS(x, y) (!((x) < (y)))

void test_comparisons() {
    OPERATOR(-0.0, ==, 0.0, true);
    OPERATOR(-0.0, <, 0.0, false);
    OPERATOR(vec2(-0.0, 1), ==, vec2(0, 1), true);
    OPERATOR(NAN, <, 1.0, false);
    OPERATOR(NAN, <=, 1.0, false);
    OPERATOR(NAN, >, 1.0, false);
    OPERATOR(NAN, >=, 1.0, false);
    OPERATOR(NAN, !=, NAN, true);
    OPERATOR(DOUBLE_NAN, >=, 1.0lf, false);
    CHECK1(EQUALS_ITSELF, NAN, false);
    CHECK2(NOT_LESS, NAN, 1.0, true);
    CHECK1(bool, NAN, true);
    CHECK1(bool, -0.0, false);
}

void test_literals_round_once() {
    // Each is a hair from a tie between two floats, and as a double it would be that tie.
    SAME(16777217.000000000000001, 0x4b800001u);
    SAME(16777218.999999999999999, 0x4b800001u);
    SAME(16777217.0, 0x4b800000u);
    SAME(1e-45, 1u);
    SAME(0.1lf, 0x3fb999999999999aul);
    SAME(double(0.1), 0x3fb99999a0000000ul);
    SAME(1e39, 0x7f800000u);
    SAME(1e309lf, 0x7ff0000000000000ul);
}

void test_integers_wrap_and_truncate() {
    OPERATOR(0x7fffffff, +, 1, INT_MIN);
    OPERATOR(0u, -, 1u, 0xffffffffu);
    OPERATOR(0x10001, *, 0x10001, 0x20001);
    OPERATOR(0x100000001ul, *, 0x100000001ul, 0x200000001ul);
    CHECK1(-, INT_MIN, INT_MIN);
    OPERATOR(-7, /, 2, -3);
    OPERATOR(7, /, -2, -3);
    OPERATOR(-8, /, 3, -2);
    OPERATOR(0xffffffffu, /, 7u, 613566756u);
    OPERATOR(-7l, /, 2l, -3l);
}

void test_conversions_to_floats() {
    CHECK1(float, 16777217, 16777216.0);
    CHECK1(float, -16777219, -16777220.0);
    CHECK1(float, 0x80000081u, 2147483904.0);
    CHECK1(float, 0xffffffffu, 4294967296.0);
    // Just above a tie, which a detour through a double would make exact.
    CHECK1(float, 0x1000001000000001l, 0x5d800001u);
    CHECK1(float, 0x8000008000000001ul, 0x5f000001u);
    CHECK1(double, 0x8000000000000401ul, 0x43e0000000000001ul);
    CHECK1(float, 16777217.0lf, 16777216.0);
    CHECK1(float, 16777219.0lf, 16777220.0);
}

void test_conversions_to_integers() {
    CHECK1(int, 1.75, 1);
    CHECK1(int, -1.75, -1);
    CHECK1(uint, 4294967040.0, 0xffffff00u);
    CHECK1(uint, 4294967295.75lf, 0xffffffffu);
    CHECK1(int64_t, -4294967297.75lf, -4294967297l);
    CHECK1(uint, -1, 0xffffffffu);
    CHECK1(int, 0x1fffffffeul, -2);
    CHECK1(uint64_t, -1, 0xfffffffffffffffful);
    CHECK1(int64_t, 0xffffffffu, 0xffffffffl);
}
