// "Order of invocations": a vertex that is indexed twice runs twice, so the pixel is (1, 2, 0, 255).
// Neither `main` takes a step. model/generate.py writes the snapshot.
//
// glslrun-snapshot twice: run invocations_indexed.vert --vertices data/twice.json --size 1x1 --max-steps 0
#version 460
layout(std430, binding = 0) buffer Log { uint runs; };
flat in uint earlierRuns;
out vec2 colour;

void main() {
    colour = vec2(earlierRuns, runs) / 255.0;
}
