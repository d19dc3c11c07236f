// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot mipmap_linear_wrap_s_mirror_wrap_r_clamp: run --size 8x26 --texture tex=8x5x1.png --sampler tex=mipmap:linear,wrap_s:mirror,wrap_r:clamp --tolerance 0.004
#version 460 compatibility
#extension GL_ARB_shader_texture_lod : require
#extension GL_EXT_texture_array : require
#extension GL_ARB_texture_query_lod : require
#include "inputs.glsl"
uniform sampler2D tex;
void main() {
    vec3 p = flatPoint(), dx = flatStep(4), dy = flatStep(7);
    int n = level(textureQueryLevels(tex));
    color = vec4(0.0);
    show(textureQueryLOD(tex, p.xy));
    show(texture2D(tex, p.xy));
    show(texture2D(tex, p.xy, bias(1.3)));
    show(texture2DProj(tex, vec3(p.xy, 1.0) * divisor()));
    show(texture2DProj(tex, vec3(p.xy, 1.0) * divisor(), bias(1.3)));
    show(texture2DProj(tex, vec4(p.xy, depth(), 1.0) * divisor()));
    show(texture2DProj(tex, vec4(p.xy, depth(), 1.0) * divisor(), bias(1.3)));
    show(texture2DLod(tex, p.xy, lod(4.0)));
    show(texture2DProjLod(tex, vec3(p.xy, 1.0) * divisor(), lod(4.0)));
    show(texture2DProjLod(tex, vec4(p.xy, depth(), 1.0) * divisor(), lod(4.0)));
    show(texture2DGradARB(tex, p.xy, dx.xy, dy.xy));
    show(texture2DProjGradARB(tex, vec3(p.xy, 1.0) * divisor(), dx.xy, dy.xy));
    show(texture2DProjGradARB(tex, vec4(p.xy, depth(), 1.0) * divisor(), dx.xy, dy.xy));
}
