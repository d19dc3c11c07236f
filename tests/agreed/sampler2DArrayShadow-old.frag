// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot mipmap_linear_wrap_s_mirror_wrap_r_clamp_compare_lequal: run --size 8x4 --texture tex=6x6x3.png --sampler tex=mipmap:linear,wrap_s:mirror,wrap_r:clamp,compare:lequal --tolerance 0.004
#version 460 compatibility
#extension GL_ARB_shader_texture_lod : require
#extension GL_EXT_texture_array : require
#extension GL_ARB_texture_query_lod : require
#include "inputs.glsl"
uniform sampler2DArrayShadow tex;
void main() {
    vec3 p = flatPoint(), dx = flatStep(4), dy = flatStep(7);
    int n = level(textureQueryLevels(tex));
    color = vec4(0.0);
    show(textureQueryLOD(tex, p.xy));
    show(shadow2DArray(tex, vec4(p.xy, layer(), depth())));
}
