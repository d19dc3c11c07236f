// 64-bit addition and subtraction from 32-bit words. A number is uvec2(low, high).
//
// glslrun-snapshot fibonacci_90: eval fibonacci(90)

uvec2 add64(uvec2 a, uvec2 b) {
    uint carry;
    uint low = uaddCarry(a.x, b.x, carry);
    return uvec2(low, a.y + b.y + carry);
}

uvec2 subtract64(uvec2 a, uvec2 b) {
    uint borrow;
    uint low = usubBorrow(a.x, b.x, borrow);
    return uvec2(low, a.y - b.y - borrow);
}

uvec2 fibonacci(int n) {
    uvec2 a = uvec2(0), b = uvec2(1, 0);
    for (int i = 0; i < n; i++) {
        b = add64(a, b);
        a = subtract64(b, a);
    }
    return a;
}

#ifdef GLSLRUN_TEST
void test_carries() {
    assert_eq(add64(uvec2(~0u, 0), uvec2(1, 0)), uvec2(0, 1));
}

void test_borrows() {
    assert_eq(subtract64(uvec2(0, 1), uvec2(1, 0)), uvec2(~0u, 0));
}

void test_wraps() {
    assert_eq(add64(uvec2(~0u), uvec2(2, 0)), uvec2(1, 0));
    assert_eq(subtract64(uvec2(0), uvec2(1, 0)), uvec2(~0u));
}
#endif
