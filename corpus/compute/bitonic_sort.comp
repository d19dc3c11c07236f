// Sorts 16 keys with 8 invocations. In each round every invocation owns one pair, so none race.
//
// glslrun-snapshot sorted: run --buffer Keys=@keys.json
#version 430

layout(local_size_x = 8) in;
layout(std430, binding = 0) buffer Keys { int keys[16]; };
shared int tile[16];

// The lower index of a pair: the invocation's number, with a zero put in at the stride's bit.
uint lowerIndex(uint invocation, uint stride) {
    return 2u * invocation - (invocation & (stride - 1u));
}

void main() {
    uint i = gl_LocalInvocationID.x;
    tile[i] = keys[i];
    tile[i + 8u] = keys[i + 8u];
    barrier();
    for (uint run = 2u; run <= 16u; run *= 2u) {
        for (uint stride = run / 2u; stride > 0u; stride /= 2u) {
            uint low = lowerIndex(i, stride);
            ivec2 pair = ivec2(tile[low], tile[low + stride]);
            bool ascends = (low & run) == 0u;
            if ((pair.x > pair.y) == ascends) pair = pair.yx;
            tile[low] = pair.x;
            tile[low + stride] = pair.y;
            barrier();
        }
    }
    keys[i] = tile[i];
    keys[i + 8u] = tile[i + 8u];
}

#ifdef GLSLRUN_TEST
void test_pairs_do_not_overlap() {
    for (uint stride = 1u; stride < 16u; stride *= 2u) {
        uint touched = 0u;
        for (uint i = 0u; i < 8u; i++) touched |= (1u | 1u << stride) << lowerIndex(i, stride);
        assert_eq(touched, 0xFFFFu);
    }
}
#endif
