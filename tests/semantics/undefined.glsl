// "Undefined results": the stand-in values. Those of derivatives, textures and races are with
// their own sections.
//
// glslrun-allow-file: division-by-zero, division-overflow, negative-remainder, shift-count
// glslrun-allow-file: bitfield-range, conversion-range, index-range, uninitialized
// glslrun-allow-file: missing-return, reversed-edges, domain
#version 460
#include "check.glsl"

const float PI = F(0x40490fdbu);

void test_division_by_zero() {
    OPERATOR(7, /, 0, -1);
    OPERATOR(-7, /, 0, -1);
    OPERATOR(0, /, 0, -1);
    OPERATOR(7, %, 0, -1);
    OPERATOR(7u, /, 0u, 0xffffffffu);
    OPERATOR(7u, %, 0u, 0xffffffffu);
    OPERATOR(7l, /, 0l, -1l);
    OPERATOR(7ul, %, 0ul, 0xfffffffffffffffful);
}

void test_division_overflow() {
    OPERATOR(INT_MIN, /, -1, INT_MIN);
    OPERATOR(1l << 63, /, -1l, 1l << 63);
}

void test_negative_remainder() {
    OPERATOR(-7, %, 3, -1);
    OPERATOR(7, %, -3, 1);
    OPERATOR(-7, %, -3, -1);
    OPERATOR(-7, %, 4, -3);
    OPERATOR(INT_MIN, %, -1, 0);
    OPERATOR(-7l, %, 4l, -3l);
}

void test_shift_count() {
    OPERATOR(3, <<, 32, 3);
    OPERATOR(3u, <<, 33, 6u);
    OPERATOR(1u, <<, -1, 0x80000000u);
    OPERATOR(-16, >>, 34u, -4);
    OPERATOR(0x80000000u, >>, 63, 1u);
    OPERATOR(3ul, <<, 33, 0x600000000ul);
    OPERATOR(-16l, >>, 66, -4l);
}

void test_bitfield_range() {
    CHECK3(bitfieldExtract, 0x87654321u, 36, 8, 0x32u);
    CHECK3(bitfieldExtract, 0x87654321u, -8, 4, 7u);
    CHECK3(bitfieldExtract, 0x87654321u, 4, 36, 0x08765432u);
    CHECK3(bitfieldExtract, 0x87654321u, 4, -1, 0x08765432u);
    CHECK3(bitfieldExtract, 0x87654321u, 28, 8, 8u);
    CHECK3(bitfieldExtract, int(0x87654321u), 28, 8, -8);
    CHECK3(bitfieldExtract, 0x77654381, 28, 8, 7);
    CHECK4(bitfieldInsert, 0x11111111u, 0xabu, 36, 8, 0x11111ab1u);
    CHECK4(bitfieldInsert, 0x11111111u, 0xabu, 4, 36, 0x00000ab1u);
    CHECK4(bitfieldInsert, 0x11111111u, 0xabu, 4, -1, 0x00000ab1u);
    CHECK4(bitfieldInsert, 0x11111111u, 0xabu, 28, 8, 0xb1111111u);
}

void test_conversion_range() {
    CHECK1(int, 2147483648.0, 0x7fffffff);
    CHECK1(int, -INF, INT_MIN);
    CHECK1(int, NAN, 0);
    CHECK1(uint, -2.0, 0u);
    CHECK1(uint, 4294967296.0, 0xffffffffu);
    CHECK1(uint, NAN, 0u);
    CHECK1(int, 1e10lf, 0x7fffffff);
    CHECK1(int64_t, 1e19, 0x7fffffffffffffffl);
    CHECK1(int64_t, DOUBLE_NAN, 0l);
    CHECK1(uint64_t, -2.0lf, 0ul);
    CHECK1(uint64_t, 1e20lf, 0xfffffffffffffffful);
}

void test_index_range() {
    for (int index = -1; index <= 2; index += 3) {
        int nested[2][2] = {{1, 2}, {3, 4}};
        vec2 vector = vec2(1, 2);
        mat2 matrix = mat2(1, 2, 3, 4);
        // Neither the nearest element nor the neighbouring array's is read or written.
        assert_eq(ivec2(nested[0][index], nested[1][index]), ivec2(0));
        assert_eq(vec4(vector[index], matrix[0][index], matrix[index]), vec4(0));
        nested[0][index] = nested[1][index] = 9;
        vector[index] = matrix[0][index] = 9.0;
        matrix[index] = vec2(9);
        assert_eq(nested, int[][](int[](1, 2), int[](3, 4)));
        assert_eq(vector, vec2(1, 2));
        assert_eq(matrix, mat2(1, 2, 3, 4));
    }
}

void setIf(bool sets, out int result) {
    if (sets) result = 5;
}

void test_uninitialized() {
    for (int round = 0; round < LATE(2); round++) {
        vec2 fresh;
        int array[2];
        assert_eq(fresh, vec2(0));
        assert_eq(array[0], 0);
        fresh = vec2(7);
        array[round] = 7;
        int argument = 9;
        setIf(round == 0, argument);
        assert_eq(argument, round == 0 ? 5 : 0);
    }
}

vec2 returnIf(bool returns) {
    if (returns) return vec2(5);
}

void test_missing_return() {
    for (int round = 0; round < LATE(2); round++) {
        assert_eq(returnIf(round == 0), vec2(round == 0 ? 5 : 0));
    }
}

void test_reversed_edges() {
    CHECK3(smoothstep, 4.0, 0.0, 1.0, 0.84375);  // t = 3/4
    CHECK3(smoothstep, 4.0, 0.0, -1.0, 1.0);
    CHECK3(smoothstep, 4.0, 0.0, 5.0, 0.0);
}

void test_outside_the_domain_is_nan() {
    CHECK1(sqrt, -4.0, NAN);
    CHECK1(sqrt, -4.0lf, DOUBLE_NAN);
    CHECK1(inversesqrt, -4.0, NAN);
    CHECK1(log, -1.0, NAN);
    CHECK1(log2, -1.0, NAN);
    CHECK2(pow, -2.0, 1.0, NAN);
    CHECK2(pow, -2.0, 2.0, NAN);
    CHECK1(asin, 1.0000001, NAN);
    CHECK1(acos, -1.0000001, NAN);
    CHECK1(acosh, 0.99999994, NAN);
    CHECK1(acosh, -1e30, NAN);
    CHECK1(atanh, 1.0000001, NAN);
}

void test_poles() {
    CHECK1(log, vec2(0.0, -0.0), vec2(-INF));
    CHECK1(log2, vec2(0.0, -0.0), vec2(-INF));
    CHECK1(inversesqrt, vec2(0.0, -0.0), vec2(INF, -INF));
    CHECK1(atanh, vec2(1, -1), vec2(INF, -INF));
    CHECK2(pow, 0.0, 0.0, NAN);
    CHECK2(pow, 0.0, -1.0, INF);
    CHECK2(atan, vec2(0.0, -0.0), vec2(0.0), vec2(0.0, -0.0));
    CHECK2(atan, vec2(0.0, -0.0), vec2(-0.0), vec2(PI, -PI));
}

vec2 split(float x) {
    int exponent = 9;
    float significand = frexp(x, exponent);
    return vec2(significand, exponent);
}

void test_exponents() {
    CHECK1(split, -INF, vec2(-INF, 0));
    CHECK1(split, ODD_NAN, vec2(NAN, 0));
    CHECK2(ldexp, F(1u), 200, 0x59000000u);  // 2^51
    CHECK2(ldexp, -2.0, 127, -INF);
    CHECK2(ldexp, 1.0, 0x7fffffff, INF);
    CHECK2(ldexp, 0.0, 0x7fffffff, 0.0);
    CHECK2(ldexp, D(1ul), 2074, 0x7e70000000000000ul);  // 2^1000
}

void test_crossed_bounds_and_equal_edges() {
    CHECK3(clamp, vec3(0, 2, 4), 3.0, 1.0, vec3(1));
    CHECK3(clamp, 2, 3, 1, 1);
    CHECK3(smoothstep, 2.0, 2.0, vec3(1, 2, 3), vec3(0, 0, 1));
}

void test_singular_inverse() {
    CHECK1(inverse, mat2(1, 2, 2, 4), mat2(INF, -INF, -INF, INF));
    CHECK1(inverse, mat2(1, 0, 0, 0), mat2(NAN, NAN, NAN, INF));
}
