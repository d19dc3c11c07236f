// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot plain: run --texture tex=8x8x12-cube.png
#version 460
layout(local_size_x = 1) in;
layout(r32i) coherent uniform iimageCubeArray tex;
layout(std430, binding = 0) buffer Results { ivec4 r[16]; };
void main() {
    r[0] = imageLoad(tex, ivec3(7, 7, 11));
    r[1] = imageLoad(tex, ivec3(3, 1, 2));
    imageStore(tex, ivec3(3, 1, 2), ivec4(5, -7, 127, -128)); r[2] = imageLoad(tex, ivec3(3, 1, 2));
    imageStore(tex, ivec3(3, 1, 2), ivec4(-300, 300, 40000, -40000)); r[3] = imageLoad(tex, ivec3(3, 1, 2));
    imageStore(tex, ivec3(3, 1, 2), ivec4(2147483647, -2147483647, 0, 1)); r[4] = imageLoad(tex, ivec3(3, 1, 2));
    imageStore(tex, ivec3(8, 0, 0), ivec4(1)); r[5] = imageLoad(tex, ivec3(0, 1, 0));
    r[6] = ivec4(imageLoad(tex, ivec3(8, 0, 0)).rgb, 0);
    r[7] = ivec4(imageSize(tex), 0);
    imageStore(tex, ivec3(3, 1, 2), ivec4(-77)); r[8] = ivec4(imageAtomicAdd(tex, ivec3(3, 1, 2), int(21)), imageAtomicAdd(tex, ivec3(3, 1, 2), int(-6)), imageLoad(tex, ivec3(3, 1, 2)).x, 0);
    imageStore(tex, ivec3(3, 1, 2), ivec4(-77)); r[9] = ivec4(imageAtomicMin(tex, ivec3(3, 1, 2), int(21)), imageAtomicMin(tex, ivec3(3, 1, 2), int(-6)), imageLoad(tex, ivec3(3, 1, 2)).x, 0);
    imageStore(tex, ivec3(3, 1, 2), ivec4(-77)); r[10] = ivec4(imageAtomicMax(tex, ivec3(3, 1, 2), int(21)), imageAtomicMax(tex, ivec3(3, 1, 2), int(-6)), imageLoad(tex, ivec3(3, 1, 2)).x, 0);
    imageStore(tex, ivec3(3, 1, 2), ivec4(-77)); r[11] = ivec4(imageAtomicAnd(tex, ivec3(3, 1, 2), int(21)), imageAtomicAnd(tex, ivec3(3, 1, 2), int(-6)), imageLoad(tex, ivec3(3, 1, 2)).x, 0);
    imageStore(tex, ivec3(3, 1, 2), ivec4(-77)); r[12] = ivec4(imageAtomicOr(tex, ivec3(3, 1, 2), int(21)), imageAtomicOr(tex, ivec3(3, 1, 2), int(-6)), imageLoad(tex, ivec3(3, 1, 2)).x, 0);
    imageStore(tex, ivec3(3, 1, 2), ivec4(-77)); r[13] = ivec4(imageAtomicXor(tex, ivec3(3, 1, 2), int(21)), imageAtomicXor(tex, ivec3(3, 1, 2), int(-6)), imageLoad(tex, ivec3(3, 1, 2)).x, 0);
    imageStore(tex, ivec3(3, 1, 2), ivec4(-77)); r[14] = ivec4(imageAtomicExchange(tex, ivec3(3, 1, 2), int(21)), imageAtomicExchange(tex, ivec3(3, 1, 2), int(-6)), imageLoad(tex, ivec3(3, 1, 2)).x, 0);
    imageStore(tex, ivec3(3, 1, 2), ivec4(-77)); r[15] = ivec4(imageAtomicCompSwap(tex, ivec3(3, 1, 2), int(9), int(4)), imageAtomicCompSwap(tex, ivec3(3, 1, 2), int(-77), int(4)), imageLoad(tex, ivec3(3, 1, 2)).x, 0);
}
