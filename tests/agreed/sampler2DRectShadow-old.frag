// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot wrap_s_clamp_wrap_t_border_wrap_r_clamp_compare_lequal: run --size 8x8 --texture tex=8x5x1.png --sampler tex=wrap_s:clamp,wrap_t:border,wrap_r:clamp,compare:lequal --tolerance 0.004
#version 460 compatibility
#extension GL_ARB_shader_texture_lod : require
#extension GL_EXT_texture_array : require
#extension GL_ARB_texture_query_lod : require
#include "inputs.glsl"
uniform sampler2DRectShadow tex;
void main() {
    vec3 p = flatPoint() * 8.0, dx = flatStep(4) * 8.0, dy = flatStep(7) * 8.0;
    color = vec4(0.0);
    show(shadow2DRect(tex, vec3(p.xy, depth())));
    show(shadow2DRectProj(tex, vec4(p.xy, depth(), 1.0) * divisor()));
    show(shadow2DRectGradARB(tex, vec3(p.xy, depth()), dx.xy, dy.xy));
    show(shadow2DRectProjGradARB(tex, vec4(p.xy, depth(), 1.0) * divisor(), dx.xy, dy.xy));
}
