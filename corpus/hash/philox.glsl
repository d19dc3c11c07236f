// Philox4x32-10 turns a counter and a key into random words, so invocations share no state.
// umulExtended works on vectors too.

uvec4 philox(uvec4 counter, uvec2 key) {
    for (int i = 0; i < 10; i++) {
        uvec2 high, low;
        umulExtended(uvec2(0xD2511F53u, 0xCD9E8D57u), counter.xz, high, low);
        counter = uvec4(high.y ^ counter.y ^ key.x, low.y, high.x ^ counter.w ^ key.y, low.x);
        key += uvec2(0x9E3779B9u, 0xBB67AE85u);
    }
    return counter;
}

#ifdef GLSLRUN_TEST
void test_zeros() {
    assert_eq(philox(uvec4(0), uvec2(0)), uvec4(0x6627E8D5u, 0xE169C58Du, 0xBC57AC4Cu, 0x9B00DBD8u));
}

void test_ones() {
    assert_eq(philox(uvec4(~0u), uvec2(~0u)), uvec4(0x408F276Du, 0x41C83B0Eu, 0xA20BC7C6u, 0x6D5451FDu));
}
#endif
