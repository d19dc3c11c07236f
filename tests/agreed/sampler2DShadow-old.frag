// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot mipmap_linear_wrap_s_mirror_wrap_r_clamp_compare_lequal: run --size 8x18 --texture tex=8x5x1.png --sampler tex=mipmap:linear,wrap_s:mirror,wrap_r:clamp,compare:lequal --tolerance 0.004
#version 460 compatibility
#extension GL_ARB_shader_texture_lod : require
#extension GL_EXT_texture_array : require
#extension GL_ARB_texture_query_lod : require
#include "inputs.glsl"
uniform sampler2DShadow tex;
void main() {
    vec3 p = flatPoint(), dx = flatStep(4), dy = flatStep(7);
    int n = level(textureQueryLevels(tex));
    color = vec4(0.0);
    show(textureQueryLOD(tex, p.xy));
    show(shadow2D(tex, vec3(p.xy, depth())));
    show(shadow2D(tex, vec3(p.xy, depth()), bias(1.3)));
    show(shadow2DProj(tex, vec4(p.xy, depth(), 1.0) * divisor()));
    show(shadow2DProj(tex, vec4(p.xy, depth(), 1.0) * divisor(), bias(1.3)));
    show(shadow2DLod(tex, vec3(p.xy, depth()), lod(4.0)));
    show(shadow2DProjLod(tex, vec4(p.xy, depth(), 1.0) * divisor(), lod(4.0)));
    show(shadow2DGradARB(tex, vec3(p.xy, depth()), dx.xy, dy.xy));
    show(shadow2DProjGradARB(tex, vec4(p.xy, depth(), 1.0) * divisor(), dx.xy, dy.xy));
}
