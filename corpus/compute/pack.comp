// Packs a voxel into a word for each invocation. An unset buffer is zeroed, and its unsized array
// gets one element per invocation.
//
// glslrun-snapshot words: run --groups 2 --uniform material=0xA5u
#version 430

layout(local_size_x = 4) in;
layout(std430, binding = 0) writeonly buffer Voxels { uint words[]; };
uniform uint material;

// Eight bits each of x, y, z and material, from the lowest up.
uint packVoxel(uvec3 position, uint kind) {
    uint word = kind << 24;
    for (int axis = 0; axis < 3; axis++) word = bitfieldInsert(word, position[axis], 8 * axis, 8);
    return word;
}

void main() {
    uint i = gl_GlobalInvocationID.x;
    words[i] = packVoxel(uvec3(i, gl_WorkGroupID.x, i * i), material);
}

#ifdef GLSLRUN_TEST
void test_a_large_coordinate_does_not_spill() {
    assert_eq(packVoxel(uvec3(0x111, 0x22, 0x133), 0x44u), 0x44332211u);
}
#endif
