// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot filter_nearest_mipmap_nearest_wrap_t_mirror_wrap_r_clamp: run --size 8x42 --texture tex=8x8x4.png --sampler tex=filter:nearest,mipmap:nearest,wrap_t:mirror,wrap_r:clamp
#version 460
#include "inputs.glsl"
uniform isampler3D tex;
void main() {
    vec3 p = flatPoint(), dx = flatStep(4), dy = flatStep(7);
    int n = level(textureQueryLevels(tex));
    ivec3 at = texel(ivec3(textureSize(tex, n)));
    color = vec4(0.0);
    show(texture(tex, p.xyz));
    show(texture(tex, p.xyz, bias(1.3)));
    show(textureProj(tex, vec4(p.xyz, 1.0) * divisor()));
    show(textureProj(tex, vec4(p.xyz, 1.0) * divisor(), bias(1.3)));
    show(textureLod(tex, p.xyz, lod(4.0)));
    show(textureOffset(tex, p.xyz, OFFSET.xyz));
    show(textureOffset(tex, p.xyz, OFFSET.xyz, bias(1.3)));
    show(textureProjOffset(tex, vec4(p.xyz, 1.0) * divisor(), OFFSET.xyz));
    show(textureProjOffset(tex, vec4(p.xyz, 1.0) * divisor(), OFFSET.xyz, bias(1.3)));
    show(textureLodOffset(tex, p.xyz, lod(4.0), OFFSET.xyz));
    show(textureProjLod(tex, vec4(p.xyz, 1.0) * divisor(), lod(4.0)));
    show(textureProjLodOffset(tex, vec4(p.xyz, 1.0) * divisor(), lod(4.0), OFFSET.xyz));
    show(textureGrad(tex, p.xyz, dx.xyz, dy.xyz));
    show(textureGradOffset(tex, p.xyz, dx.xyz, dy.xyz, OFFSET.xyz));
    show(textureProjGrad(tex, vec4(p.xyz, 1.0) * divisor(), dx.xyz, dy.xyz));
    show(textureProjGradOffset(tex, vec4(p.xyz, 1.0) * divisor(), dx.xyz, dy.xyz, OFFSET.xyz));
    show(texelFetch(tex, at.xyz, n));
    show(texelFetchOffset(tex, at.xyz - ivec3(OFFSET.xyz), n, OFFSET.xyz));
    show(textureSize(tex, n));
    show(textureQueryLod(tex, p.xyz));
    show(textureQueryLevels(tex));
}
