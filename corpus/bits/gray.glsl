// Consecutive Gray codes differ in one bit. A loop in a test checks a property, not just examples.

uint toGray(uint n) {
    return n ^ n >> 1;
}

uint fromGray(uint code) {
    for (int shift = 16; shift > 0; shift >>= 1) code ^= code >> shift;
    return code;
}

#ifdef GLSLRUN_TEST
void test_first_codes() {
    uint expected[8] = uint[](0u, 1u, 3u, 2u, 6u, 7u, 5u, 4u);
    for (uint n = 0u; n < 8u; n++) assert_eq(toGray(n), expected[n]);
}

void test_each_step_flips_one_bit() {
    for (uint n = 1u; n < 512u; n++) assert_eq(toGray(n) ^ toGray(n - 1u), 1u << findLSB(n));
}

void test_round_trip() {
    assert_eq(fromGray(toGray(0xDEADBEEFu)), 0xDEADBEEFu);
}
#endif
