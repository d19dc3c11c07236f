// The vertex shader of invocations_indexed.frag.
#version 460
layout(std430, binding = 0) buffer Log { uint runs; };
flat out uint earlierRuns;

void main() {
    gl_Position = vec4(0, 0, 0, 1);
    gl_PointSize = 1.0;
    earlierRuns = atomicAdd(runs, 1u);
}
