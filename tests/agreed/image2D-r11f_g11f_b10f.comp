// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot plain: run --texture tex=8x5x1.png
#version 460
layout(local_size_x = 1) in;
layout(r11f_g11f_b10f) coherent uniform image2D tex;
layout(std430, binding = 0) buffer Results { vec4 r[9]; };
void main() {
    r[0] = imageLoad(tex, ivec2(7, 4));
    r[1] = imageLoad(tex, ivec2(3, 1));
    imageStore(tex, ivec2(3, 1), vec4(0.3, -0.7, 0.123456, 0.9)); r[2] = imageLoad(tex, ivec2(3, 1));
    imageStore(tex, ivec2(3, 1), vec4(1.7, 1000.3, -3.0, 0.2)); r[3] = imageLoad(tex, ivec2(3, 1));
    imageStore(tex, ivec2(3, 1), vec4(-0.61, 3e-5, 40000.0, -2.0)); r[4] = imageLoad(tex, ivec2(3, 1));
    imageStore(tex, ivec2(8, 0), vec4(1)); r[5] = imageLoad(tex, ivec2(0, 1));
    r[6] = vec4(imageLoad(tex, ivec2(8, 0)).rgb, 0);
    r[7] = vec4(imageSize(tex), 0, 0);
    imageStore(tex, ivec2(3, 1), vec4(70000.0)); r[8] = imageLoad(tex, ivec2(3, 1));
}
