// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot filter_nearest_mipmap_nearest_wrap_t_mirror_wrap_r_clamp: run --size 8x18 --texture tex=8x8x12-cube.png --sampler tex=filter:nearest,mipmap:nearest,wrap_t:mirror,wrap_r:clamp
#version 460
#include "inputs.glsl"
uniform usamplerCubeArray tex;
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
