// MurmurHash3 of one word, and a rotation that stays defined for a count of 0.

uint rotateLeft(uint x, uint count) {
    return x << (count & 31u) | x >> (-count & 31u);
}

uint murmur3(uint word, uint seed) {
    uint h = seed ^ rotateLeft(word * 0xCC9E2D51u, 15u) * 0x1B873593u;
    h = (rotateLeft(h, 13u) * 5u + 0xE6546B64u) ^ 4u; // The length in bytes.
    h = (h ^ h >> 16) * 0x85EBCA6Bu;
    h = (h ^ h >> 13) * 0xC2B2AE35u;
    return h ^ h >> 16;
}

#ifdef GLSLRUN_TEST
void test_rotation() {
    assert_eq(rotateLeft(0x12345678u, 8u), 0x34567812u);
    assert_eq(rotateLeft(0x12345678u, 0u), 0x12345678u);
}

void test_known_hashes() {
    assert_eq(murmur3(0u, 0u), 0x2362F9DEu);
    assert_eq(murmur3(~0u, 0u), 0x76293B50u);
    assert_eq(murmur3(0x87654321u, 0x5082EDEEu), 0x2362F9DEu);
}
#endif
