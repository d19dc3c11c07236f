// Counts how many bits are set in each of 0 to 255, which gives a row of Pascal's triangle.
// Each group counts in shared memory, which starts undefined, and then adds to the buffer once a bin.
//
// glslrun-snapshot binomial: run --groups 4
#version 430

const uint BINS = 9u;

layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Histogram { uint bins[BINS]; };
shared uint counts[BINS];

void main() {
    uint i = gl_LocalInvocationID.x;
    if (i < BINS) counts[i] = 0u;
    barrier();
    atomicAdd(counts[bitCount(gl_GlobalInvocationID.x & 255u)], 1u);
    barrier();
    if (i < BINS) atomicAdd(bins[i], counts[i]);
}
