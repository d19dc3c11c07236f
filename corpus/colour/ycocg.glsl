// YCoCg-R is a lossless colour transform. It relies on >> of a negative int extending the sign.

ivec3 toYCoCg(ivec3 c) {
    int co = c.r - c.b, middle = c.b + (co >> 1), cg = c.g - middle;
    return ivec3(middle + (cg >> 1), co, cg);
}

ivec3 fromYCoCg(ivec3 c) {
    int middle = c.x - (c.z >> 1), blue = middle - (c.y >> 1);
    return ivec3(blue + c.y, c.z + middle, blue);
}

#ifdef GLSLRUN_TEST
void test_grey_and_blue() {
    assert_eq(toYCoCg(ivec3(90)), ivec3(90, 0, 0));
    assert_eq(toYCoCg(ivec3(0, 0, 255)), ivec3(63, -255, -127));
}

void test_is_lossless() {
    for (int i = 0; i < 256; i++) {
        ivec3 colour = i * ivec3(1, 37, 201) & 255;
        assert_eq(fromYCoCg(toYCoCg(colour)), colour);
    }
}
#endif
