#version 320 es
// "Numbers": `mediump` and `lowp`. From 2048 on, binary16 numbers are 2 apart.
//
// glslrun-snapshot narrow: eval --mediump 16 -- narrowPasses()
precision highp float;
precision highp int;

float sum(mediump float a, mediump float b) { return a + b; }
float lowSum(lowp float a, lowp float b) { return a + b; }
float total(mediump vec3 v) { return dot(v, vec3(1)); }
int product(mediump int a, mediump int b) { return a * b; }
uint unsignedProduct(mediump uint a, mediump uint b) { return a * b; }

// `one` is 1, as a constant or at run time.
void checkWide(float one) {
    assert_eq(sum(2048.0, one), 2049.0);
    assert_eq(lowSum(2048.0, one), 2049.0);
    assert_eq(product(257, 384 * int(one)), 98688);
}

void checkNarrow(float one) {
    assert_eq(sum(2048.0, one), 2048.0);
    assert_eq(sum(2050.0, one), 2052.0);
    assert_eq(lowSum(2050.0, one), 2052.0);
    assert_eq(total(vec3(2048, one, one)), 2048.0);  // Rounded once, it would be 2050.
    assert_eq(product(257, 384 * int(one)), -32384);  // 0x18180
    assert_eq(unsignedProduct(257u, 384u * uint(one)), 0x8180u);
}

void test_is_highp_by_default() {
    checkWide(1.0);
    checkWide(ceil(gl_FragCoord.x));
}

bool narrowPasses() {
    checkNarrow(1.0);
    checkNarrow(ceil(gl_FragCoord.x));
    return true;
}
