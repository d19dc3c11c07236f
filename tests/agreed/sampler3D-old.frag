// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot mipmap_linear_wrap_s_mirror_wrap_r_clamp: run --size 8x18 --texture tex=8x8x4.png --sampler tex=mipmap:linear,wrap_s:mirror,wrap_r:clamp --tolerance 0.004
#version 460 compatibility
#extension GL_ARB_shader_texture_lod : require
#extension GL_EXT_texture_array : require
#extension GL_ARB_texture_query_lod : require
#include "inputs.glsl"
uniform sampler3D tex;
void main() {
    vec3 p = flatPoint(), dx = flatStep(4), dy = flatStep(7);
    int n = level(textureQueryLevels(tex));
    color = vec4(0.0);
    show(textureQueryLOD(tex, p.xyz));
    show(texture3D(tex, p.xyz));
    show(texture3D(tex, p.xyz, bias(1.3)));
    show(texture3DProj(tex, vec4(p.xyz, 1.0) * divisor()));
    show(texture3DProj(tex, vec4(p.xyz, 1.0) * divisor(), bias(1.3)));
    show(texture3DLod(tex, p.xyz, lod(4.0)));
    show(texture3DProjLod(tex, vec4(p.xyz, 1.0) * divisor(), lod(4.0)));
    show(texture3DGradARB(tex, p.xyz, dx.xyz, dy.xyz));
    show(texture3DProjGradARB(tex, vec4(p.xyz, 1.0) * divisor(), dx.xyz, dy.xyz));
}
