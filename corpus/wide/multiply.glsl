// umulExtended returns all 64 bits of a product, high word first. A number is uvec2(low, high).

uvec2 multiply64(uvec2 a, uvec2 b) {
    uint high, low;
    umulExtended(a.x, b.x, high, low);
    return uvec2(low, high + a.x * b.y + a.y * b.x);
}

// Division by a constant is a multiplication by its reciprocal, here ceil(2^35 / 10).
uint divideBy10(uint x) {
    uint high, low;
    umulExtended(x, 0xCCCCCCCDu, high, low);
    return high >> 3;
}

#ifdef GLSLRUN_TEST
void test_largest_words() {
    assert_eq(multiply64(uvec2(~0u, 0), uvec2(~0u, 0)), uvec2(0x00000001u, 0xFFFFFFFEu));
}

void test_factorial_of_20() {
    uvec2 product = uvec2(1, 0);
    for (uint n = 2u; n <= 20u; n++) product = multiply64(product, uvec2(n, 0));
    assert_eq(product, uvec2(0x82B40000u, 0x21C3677Cu));
}

void test_divides() {
    for (uint i = 0u; i < 100u; i++) assert_eq(divideBy10(~i), ~i / 10u);
}
#endif
