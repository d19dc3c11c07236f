// Stores an ordered dither to an image. A Bayer matrix is x ^ y and y, interleaved and reversed.
//
// glslrun-snapshot ramp: run --groups 16,4 --size 128x32
#version 430

layout(local_size_x = 8, local_size_y = 8) in;
layout(rgba8, binding = 0) writeonly uniform image2D target;

// An entry of the matrix with 2^order rows.
uint bayer(uvec2 p, int order) {
    uint code = 0u;
    for (int bit = 0; bit < order; bit++) {
        code = bitfieldInsert(code, (p.x ^ p.y) >> bit, 2 * bit, 1);
        code = bitfieldInsert(code, p.y >> bit, 2 * bit + 1, 1);
    }
    return bitfieldReverse(code) >> (32 - 2 * order);
}

void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy), size = imageSize(target);
    if (any(greaterThanEqual(p, size))) return;
    bool lit = uint(p.x * 65 / size.x) > bayer(uvec2(p), 3);
    imageStore(target, p, lit ? vec4(1, 0.8, 0.4, 1) : vec4(0.2, 0, 0.4, 1));
}

#ifdef GLSLRUN_TEST
void test_the_4_by_4_matrix() {
    uint expected[16] = uint[](0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5);
    for (uint i = 0u; i < 16u; i++) assert_eq(bayer(uvec2(i % 4u, i / 4u), 2), expected[i]);
}
#endif
