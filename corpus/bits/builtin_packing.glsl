// The packing built-ins put the first component in the lowest bits.
//
// glslrun-snapshot pi_as_half: eval unpackHalf2x16(packHalf2x16(vec2(3.14159265, 0.1)))

#ifdef GLSLRUN_TEST
void test_unorm() {
    assert_eq(packUnorm4x8(vec4(1, 0, 0.2, 0.4)), 0x663300FFu);
    assert_eq(unpackUnorm2x16(0xFFFF0000u), vec2(0, 1));
}

void test_snorm_is_symmetric() {
    assert_eq(packSnorm4x8(vec4(1, -1, 0, -2)), 0x8100817Fu);
    assert_eq(unpackSnorm2x16(0x80008001u), vec2(-1));
}

void test_half() {
    assert_eq(packHalf2x16(vec2(1, -2.5)), 0xC1003C00u);
    assert_eq(unpackHalf2x16(0x7BFFu).x, 65504.0);
}
#endif
