// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot filter_nearest_mipmap_nearest_wrap_t_mirror_wrap_r_clamp: run --size 8x2 --texture tex=6x6x3.png --sampler tex=filter:nearest,mipmap:nearest,wrap_t:mirror,wrap_r:clamp
#version 460 compatibility
#extension GL_ARB_shader_texture_lod : require
#extension GL_EXT_texture_array : require
#extension GL_ARB_texture_query_lod : require
#include "inputs.glsl"
uniform isampler2DArray tex;
void main() {
    vec3 p = flatPoint(), dx = flatStep(4), dy = flatStep(7);
    int n = level(textureQueryLevels(tex));
    color = vec4(0.0);
    show(textureQueryLOD(tex, p.xy));
}
