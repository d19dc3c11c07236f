// The PCG hash: one step of the RXS-M-XS generator. Unlike fract(sin(x) * 43758.5), it gives the
// same bits on every GPU. Other files include this one, so its tests are behind GLSLRUN_TEST.

uint pcg(uint x) {
    uint state = x * 747796405u + 2891336453u;
    uint word = (state >> (state >> 28) + 4u ^ state) * 277803737u;
    return word >> 22 ^ word;
}

// In [0, 1). With more than 24 bits, the conversion could round up to 1.
float toUnit(uint bits) {
    return float(bits >> 8) / 16777216.0;
}

float hashCell(ivec2 cell) {
    return toUnit(pcg(uint(cell.x) + pcg(uint(cell.y))));
}

#ifdef GLSLRUN_TEST
void test_known_hashes() {
    assert_eq(pcg(0u), 0x07BB2FE2u);
    assert_eq(pcg(1u), 0xA8BEEA3Cu);
    assert_eq(pcg(~0u), 0xE62A4902u);
}

void test_one_bit_flips_about_half() {
    int flipped = 0;
    for (uint i = 0u; i < 256u; i++) flipped += bitCount(pcg(i) ^ pcg(i ^ 1u << i % 32u));
    assert_near(float(flipped) / 256.0, 16.0, 1.0);
}

void test_never_reaches_one() {
    assert(toUnit(~0u) < 1.0);
}
#endif
