// FNV-1a hashes a byte at a time. Unsigned multiplication wraps, which is defined.

const uint FNV_BASIS = 0x811C9DC5u;

// Adds the low `count` bytes of a word, lowest first.
uint fnv1a(uint hash, uint word, int count) {
    for (int i = 0; i < count; i++) hash = (hash ^ bitfieldExtract(word, 8 * i, 8)) * 16777619u;
    return hash;
}

#ifdef GLSLRUN_TEST
void test_a() {
    assert_eq(fnv1a(FNV_BASIS, 0x61u, 1), 0xE40C292Cu);
}

void test_foobar() {
    assert_eq(fnv1a(fnv1a(FNV_BASIS, 0x626F6F66u, 4), 0x7261u, 2), 0xBF9CF968u);
}
#endif
