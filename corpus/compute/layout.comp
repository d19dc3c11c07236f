// The same members in std140 and std430. Both blocks hold the floats 0, 1, 2, ... so each member
// reads its own offset, in words. `glslrun check --reflect layout.comp` prints them in bytes.
//
// glslrun-snapshot offsets: run --buffer Padded=@ramp.bin --buffer Tight=@ramp.bin
#version 430

struct Light {
    float range;
    vec3 colour; // Aligned to four words in both layouts,
    float power; // but a scalar fits in its fourth.
    float weights[2]; // std140 pads each element to four words,
    mat2 basis; // and each column.
};

layout(local_size_x = 1) in;
layout(std140, binding = 0) uniform Padded { Light padded; };
layout(std430, binding = 0) readonly buffer Tight { Light tight; };
layout(std430, binding = 1) writeonly buffer Offsets { Light inStd140, inStd430; };

void main() {
    inStd140 = padded;
    inStd430 = tight;
}
