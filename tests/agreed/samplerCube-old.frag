// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot mipmap_linear_wrap_s_mirror_wrap_r_clamp: run --size 8x10 --texture tex=8x8x6-cube.png --sampler tex=mipmap:linear,wrap_s:mirror,wrap_r:clamp --tolerance 0.004
#version 460 compatibility
#extension GL_ARB_shader_texture_lod : require
#extension GL_EXT_texture_array : require
#extension GL_ARB_texture_query_lod : require
#include "inputs.glsl"
uniform samplerCube tex;
void main() {
    vec3 p = cubePoint(), dx = cubeStep(4), dy = cubeStep(7);
    int n = level(textureQueryLevels(tex));
    color = vec4(0.0);
    show(textureQueryLOD(tex, p.xyz));
    show(textureCube(tex, p.xyz));
    show(textureCube(tex, p.xyz, bias(0.25)));
    show(textureCubeLod(tex, p.xyz, lod(2.0)));
    show(textureCubeGradARB(tex, p.xyz, dx.xyz, dy.xyz));
}
