// bitCount gives Hamming distance, parity, and a child's place in a sparse tree's packed array.

int hammingDistance(uint a, uint b) {
    return bitCount(a ^ b);
}

bool hasOddParity(uint x) {
    return (bitCount(x) & 1) == 1;
}

// How many of the children in `present` come before `child`.
int rank(uint present, int child) {
    return bitCount(bitfieldExtract(present, 0, child));
}

#ifdef GLSLRUN_TEST
void test_hamming_distance() {
    assert_eq(hammingDistance(0xDEADBEEFu, 0x8BADF00Du), 12);
}

void test_parity() {
    assert(hasOddParity(7u));
    assert(!hasOddParity(0x80000001u));
}

void test_rank() {
    assert_eq(rank(0xB5u, 0), 0);
    assert_eq(rank(0xB5u, 5), 3);
}

void test_negative_numbers_count_in_twos_complement() {
    assert_eq(bitCount(ivec3(-1, -2, 0)), ivec3(32, 31, 0));
}
#endif
