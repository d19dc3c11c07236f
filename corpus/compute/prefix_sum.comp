// An inclusive prefix sum in shared memory. Each round needs two barriers: one so that all read
// before any writes, and one so that all write before the next round reads.
//
// glslrun-snapshot digits: run --buffer 'Data={"values": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3]}'
#version 430

layout(local_size_x = 16) in;
layout(std430, binding = 0) buffer Data { uint values[]; };
shared uint sums[gl_WorkGroupSize.x];

void main() {
    uint i = gl_LocalInvocationID.x;
    sums[i] = values[gl_GlobalInvocationID.x];
    barrier();
    for (uint stride = 1u; stride < gl_WorkGroupSize.x; stride *= 2u) {
        uint earlier = i >= stride ? sums[i - stride] : 0u;
        barrier();
        sums[i] += earlier;
        barrier();
    }
    values[gl_GlobalInvocationID.x] = sums[i];
}
