// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot mipmap_linear_wrap_s_mirror_wrap_r_clamp: run --size 8x18 --texture tex=8x8x12-cube.png --sampler tex=mipmap:linear,wrap_s:mirror,wrap_r:clamp --tolerance 0.004
// glslrun-snapshot mag_nearest_mipmap_nearest_wrap_s_border_wrap_t_clamp_wrap_r_mirror: run --size 8x18 --texture tex=8x8x12-cube.png --sampler tex=mag:nearest,mipmap:nearest,wrap_s:border,wrap_t:clamp,wrap_r:mirror --tolerance 0.004
#version 460
#include "inputs.glsl"
uniform samplerCubeArray tex;
void main() {
    vec3 p = cubePoint(), dx = cubeStep(4), dy = cubeStep(7);
    int n = level(textureQueryLevels(tex));
    color = vec4(0.0);
    show(texture(tex, vec4(p.xyz, layer())));
    show(texture(tex, vec4(p.xyz, layer()), bias(0.25)));
    show(textureLod(tex, vec4(p.xyz, layer()), lod(2.0)));
    show(textureGrad(tex, vec4(p.xyz, layer()), dx.xyz, dy.xyz));
    show(textureGather(tex, vec4(p.xyz, layer())));
    show(textureGather(tex, vec4(p.xyz, layer()), 2));
    show(textureSize(tex, n));
    show(textureQueryLod(tex, p.xyz));
    show(textureQueryLevels(tex));
}
