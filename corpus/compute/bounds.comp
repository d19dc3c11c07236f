// Atomics across work groups. The order of arrival varies on a GPU, but these results do not.
//
// glslrun-snapshot summary: run --groups 4 --buffer Keys=@keys.json --buffer 'Summary={"lowest": 2147483647, "highest": -2147483648}'
#version 430

layout(local_size_x = 4) in;
layout(std430, binding = 0) readonly buffer Keys { int keys[]; };
layout(std430, binding = 1) buffer Summary {
    int lowest, highest, total;
    uint negatives; // A bit for each key.
};

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= uint(keys.length())) return;
    atomicMin(lowest, keys[i]);
    atomicMax(highest, keys[i]);
    atomicAdd(total, keys[i]);
    if (keys[i] < 0) atomicOr(negatives, 1u << i);
}
