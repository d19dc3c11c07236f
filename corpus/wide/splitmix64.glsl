// Native 64-bit integers, from an extension, in the SplitMix64 generator.
#version 450
#extension GL_ARB_gpu_shader_int64 : require

uint64_t splitMix64(inout uint64_t state) {
    state += 0x9E3779B97F4A7C15ul;
    uint64_t z = state;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ul;
    z = (z ^ z >> 27) * 0x94D049BB133111EBul;
    return z ^ z >> 31;
}

#ifdef GLSLRUN_TEST
void test_sequence_from_zero() {
    uint64_t state = 0ul;
    assert_eq(splitMix64(state), 0xE220A8397B1DCDAFul);
    assert_eq(splitMix64(state), 0x6E789E6AA1B965F4ul);
    assert_eq(splitMix64(state), 0x06C45D188009454Ful);
}

void test_the_low_word_comes_first() {
    assert_eq(unpackUint2x32(0x1122334455667788ul), uvec2(0x55667788u, 0x11223344u));
}
#endif
