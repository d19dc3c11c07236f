// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot mipmap_linear_wrap_s_mirror_wrap_r_clamp_compare_lequal: run --size 8x8 --texture tex=8x3x1.png --sampler tex=mipmap:linear,wrap_s:mirror,wrap_r:clamp,compare:lequal --tolerance 0.004
#version 460 compatibility
#extension GL_ARB_shader_texture_lod : require
#extension GL_EXT_texture_array : require
#extension GL_ARB_texture_query_lod : require
#include "inputs.glsl"
uniform sampler1DArrayShadow tex;
void main() {
    vec3 p = flatPoint(), dx = flatStep(4), dy = flatStep(7);
    int n = level(textureQueryLevels(tex));
    color = vec4(0.0);
    show(textureQueryLOD(tex, p.x));
    show(shadow1DArray(tex, vec3(p.x, layer(), depth())));
    show(shadow1DArray(tex, vec3(p.x, layer(), depth()), bias(1.3)));
    show(shadow1DArrayLod(tex, vec3(p.x, layer(), depth()), lod(4.0)));
}
