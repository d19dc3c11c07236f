// Q16.16 fixed point, which gives the same bits on every GPU. imulExtended keeps a product's sign.

int toFixed(float x) {
    return int(roundEven(x * 65536.0));
}

// Rounds towards minus infinity.
int multiplyFixed(int a, int b) {
    int high, low;
    imulExtended(a, b, high, low);
    return bitfieldInsert(low >> 16, high, 16, 16);
}

#ifdef GLSLRUN_TEST
void test_signs() {
    assert_eq(multiplyFixed(toFixed(1.5), toFixed(-2.25)), toFixed(-3.375));
    assert_eq(multiplyFixed(toFixed(-100.0), toFixed(-300.0)), toFixed(30000.0));
}

void test_rounds_down() {
    assert_eq(multiplyFixed(1, 1), 0);
    assert_eq(multiplyFixed(-1, 1), -1);
    assert_eq(multiplyFixed(205887, -178145), -559658);
}
#endif
