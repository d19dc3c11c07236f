// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot wrap_s_clamp_wrap_t_border_wrap_r_clamp: run --size 8x12 --texture tex=8x5x1.png --sampler tex=wrap_s:clamp,wrap_t:border,wrap_r:clamp --tolerance 0.004
#version 460 compatibility
#extension GL_ARB_shader_texture_lod : require
#extension GL_EXT_texture_array : require
#extension GL_ARB_texture_query_lod : require
#include "inputs.glsl"
uniform sampler2DRect tex;
void main() {
    vec3 p = flatPoint() * 8.0, dx = flatStep(4) * 8.0, dy = flatStep(7) * 8.0;
    color = vec4(0.0);
    show(texture2DRect(tex, p.xy));
    show(texture2DRectProj(tex, vec3(p.xy, 1.0) * divisor()));
    show(texture2DRectProj(tex, vec4(p.xy, depth(), 1.0) * divisor()));
    show(texture2DRectGradARB(tex, p.xy, dx.xy, dy.xy));
    show(texture2DRectProjGradARB(tex, vec3(p.xy, 1.0) * divisor(), dx.xy, dy.xy));
    show(texture2DRectProjGradARB(tex, vec4(p.xy, depth(), 1.0) * divisor(), dx.xy, dy.xy));
}
