// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot mipmap_linear_wrap_s_mirror_wrap_r_clamp: run --size 8x26 --texture tex=12x1x1.png --sampler tex=mipmap:linear,wrap_s:mirror,wrap_r:clamp --tolerance 0.004
#version 460 compatibility
#extension GL_ARB_shader_texture_lod : require
#extension GL_EXT_texture_array : require
#extension GL_ARB_texture_query_lod : require
#include "inputs.glsl"
uniform sampler1D tex;
void main() {
    vec3 p = flatPoint(), dx = flatStep(4), dy = flatStep(7);
    int n = level(textureQueryLevels(tex));
    color = vec4(0.0);
    show(textureQueryLOD(tex, p.x));
    show(texture1D(tex, p.x));
    show(texture1D(tex, p.x, bias(1.3)));
    show(texture1DProj(tex, vec2(p.x, 1.0) * divisor()));
    show(texture1DProj(tex, vec2(p.x, 1.0) * divisor(), bias(1.3)));
    show(texture1DProj(tex, vec4(p.x, 9.0, depth(), 1.0) * divisor()));
    show(texture1DProj(tex, vec4(p.x, 9.0, depth(), 1.0) * divisor(), bias(1.3)));
    show(texture1DLod(tex, p.x, lod(4.0)));
    show(texture1DProjLod(tex, vec2(p.x, 1.0) * divisor(), lod(4.0)));
    show(texture1DProjLod(tex, vec4(p.x, 9.0, depth(), 1.0) * divisor(), lod(4.0)));
    show(texture1DGradARB(tex, p.x, dx.x, dy.x));
    show(texture1DProjGradARB(tex, vec2(p.x, 1.0) * divisor(), dx.x, dy.x));
    show(texture1DProjGradARB(tex, vec4(p.x, 9.0, depth(), 1.0) * divisor(), dx.x, dy.x));
}
