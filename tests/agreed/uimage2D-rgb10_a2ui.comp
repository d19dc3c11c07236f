// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot plain: run --texture tex=8x5x1.png
#version 460
layout(local_size_x = 1) in;
layout(rgb10_a2ui) coherent uniform uimage2D tex;
layout(std430, binding = 0) buffer Results { uvec4 r[8]; };
void main() {
    r[0] = imageLoad(tex, ivec2(7, 4));
    r[1] = imageLoad(tex, ivec2(3, 1));
    imageStore(tex, ivec2(3, 1), uvec4(5, 255, 1023, 3)); r[2] = imageLoad(tex, ivec2(3, 1));
    imageStore(tex, ivec2(3, 1), uvec4(300, 70000, 1024, 4)); r[3] = imageLoad(tex, ivec2(3, 1));
    imageStore(tex, ivec2(3, 1), uvec4(4294967295u, 2147483648u, 0, 1)); r[4] = imageLoad(tex, ivec2(3, 1));
    imageStore(tex, ivec2(8, 0), uvec4(1)); r[5] = imageLoad(tex, ivec2(0, 1));
    r[6] = uvec4(imageLoad(tex, ivec2(8, 0)).rgb, 0);
    r[7] = uvec4(imageSize(tex), 0, 0);
}
