// The CRC-32 of zip and PNG, without a table. A signed one-bit extract makes a mask with no branch.

uint crc32Byte(uint crc, uint byte) {
    crc ^= byte;
    for (int i = 0; i < 8; i++) crc = crc >> 1 ^ (0xEDB88320u & uint(bitfieldExtract(int(crc), 0, 1)));
    return crc;
}

#ifdef GLSLRUN_TEST
void test_the_standard_check_value() {
    uint crc = ~0u;
    for (uint digit = 0x31u; digit <= 0x39u; digit++) crc = crc32Byte(crc, digit); // "123456789"
    assert_eq(~crc, 0xCBF43926u);
}

void test_the_end_of_every_png() {
    uint crc = ~0u, name[4] = uint[](0x49u, 0x45u, 0x4Eu, 0x44u); // "IEND"
    for (int i = 0; i < 4; i++) crc = crc32Byte(crc, name[i]);
    assert_eq(~crc, 0xAE426082u);
}
#endif
