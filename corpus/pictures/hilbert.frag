// A Hilbert curve, coloured by distance along it. Unlike Morton order, it never jumps.
//
// glslrun-snapshot picture: run --size 128x128
#version 400

out vec4 colour;

// A cell's place on the curve through a square with sides of 2^order.
int hilbert(ivec2 p, int order) {
    int index = 0;
    for (int bit = order - 1; bit >= 0; bit--) {
        ivec2 quadrant = p >> bit & 1;
        index = bitfieldInsert(index, 3 * quadrant.x ^ quadrant.y, 2 * bit, 2);
        if (quadrant.y == 0) p = quadrant.x == 1 ? ~p.yx : p.yx;
    }
    return index;
}

void main() {
    // A pixel is on the path if the cells on both sides of it are the same, or consecutive.
    ivec2 p = ivec2(gl_FragCoord.xy), low = p - 2 >> 3, high = p + 2 >> 3;
    int a = hilbert(low, 4), b = hilbert(high, 4);
    bool inside = min(low.x, low.y) >= 0 && max(high.x, high.y) < 16;
    vec3 hue = 0.62 + 0.38 * cos(float(a + b) / 90.0 + vec3(0, 2, 4));
    colour = vec4(inside && abs(a - b) <= 1 ? hue : vec3(0.07, 0.07, 0.12), 1);
}

#ifdef GLSLRUN_TEST
void test_every_step_is_to_a_neighbour() {
    ivec2 path[64];
    for (int i = 0; i < 64; i++) path[hilbert(ivec2(i % 8, i / 8), 3)] = ivec2(i % 8, i / 8);
    assert_eq(path[0], ivec2(0, 0));
    assert_eq(path[63], ivec2(7, 0));
    for (int i = 1; i < 64; i++) {
        ivec2 move = abs(path[i] - path[i - 1]);
        assert_eq(move.x + move.y, 1);
    }
}
#endif
