// Conway's Life on bit boards: a uint is a row of 32 cells, and logic counts all their neighbours
// at once. After four steps, a glider is one cell further along each axis.
//
// glslrun-snapshot glider: run --uniform steps=4 --buffer 'Board={"rows": [0, 4, 8, 14, 0, 0, 0, 0]}'
#version 430

layout(local_size_x = 8) in;
layout(std430, binding = 0) buffer Board { uint rows[8]; };
uniform int steps;
shared uint board[8];

uint nextRow(uint above, uint row, uint below) {
    uint neighbours[8] = uint[](
        above << 1, above, above >> 1, row << 1, row >> 1, below << 1, below, below >> 1);
    uint ones = 0u, twos = 0u, crowded = 0u;
    for (int i = 0; i < 8; i++) {
        uint carry = ones & neighbours[i];
        ones ^= neighbours[i];
        crowded |= twos & carry;
        twos ^= carry;
    }
    return ~crowded & twos & (ones | row);
}

void main() {
    uint y = gl_LocalInvocationID.x, row = rows[y];
    for (int i = 0; i < steps; i++) {
        board[y] = row;
        barrier();
        row = nextRow(board[(y + 7u) % 8u], row, board[(y + 1u) % 8u]);
        barrier();
    }
    rows[y] = row;
}

#ifdef GLSLRUN_TEST
void test_a_blinker_turns() {
    assert_eq(nextRow(4u, 4u, 4u), 14u);
    assert_eq(nextRow(0u, 14u, 0u), 4u);
}
#endif
