// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot plain: run --texture tex=8x5x1.png
#version 460
layout(local_size_x = 1) in;
layout(rgba16i) coherent uniform iimage2D tex;
layout(std430, binding = 0) buffer Results { ivec4 r[8]; };
void main() {
    r[0] = imageLoad(tex, ivec2(7, 4));
    r[1] = imageLoad(tex, ivec2(3, 1));
    imageStore(tex, ivec2(3, 1), ivec4(5, -7, 127, -128)); r[2] = imageLoad(tex, ivec2(3, 1));
    imageStore(tex, ivec2(3, 1), ivec4(-300, 300, 40000, -40000)); r[3] = imageLoad(tex, ivec2(3, 1));
    imageStore(tex, ivec2(3, 1), ivec4(2147483647, -2147483647, 0, 1)); r[4] = imageLoad(tex, ivec2(3, 1));
    imageStore(tex, ivec2(8, 0), ivec4(1)); r[5] = imageLoad(tex, ivec2(0, 1));
    r[6] = ivec4(imageLoad(tex, ivec2(8, 0)).rgb, 0);
    r[7] = ivec4(imageSize(tex), 0, 0);
}
