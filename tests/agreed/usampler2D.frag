// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot filter_nearest_mipmap_nearest_wrap_t_mirror_wrap_r_clamp: run --size 8x70 --texture tex=8x5x1.png --sampler tex=filter:nearest,mipmap:nearest,wrap_t:mirror,wrap_r:clamp
#version 460
#include "inputs.glsl"
uniform usampler2D tex;
void main() {
    vec3 p = flatPoint(), dx = flatStep(4), dy = flatStep(7);
    int n = level(textureQueryLevels(tex));
    ivec3 at = texel(ivec3(textureSize(tex, n), 1));
    color = vec4(0.0);
    show(texture(tex, p.xy));
    show(texture(tex, p.xy, bias(1.3)));
    show(textureProj(tex, vec3(p.xy, 1.0) * divisor()));
    show(textureProj(tex, vec3(p.xy, 1.0) * divisor(), bias(1.3)));
    show(textureProj(tex, vec4(p.xy, depth(), 1.0) * divisor()));
    show(textureProj(tex, vec4(p.xy, depth(), 1.0) * divisor(), bias(1.3)));
    show(textureLod(tex, p.xy, lod(4.0)));
    show(textureOffset(tex, p.xy, OFFSET.xy));
    show(textureOffset(tex, p.xy, OFFSET.xy, bias(1.3)));
    show(textureProjOffset(tex, vec3(p.xy, 1.0) * divisor(), OFFSET.xy));
    show(textureProjOffset(tex, vec3(p.xy, 1.0) * divisor(), OFFSET.xy, bias(1.3)));
    show(textureProjOffset(tex, vec4(p.xy, depth(), 1.0) * divisor(), OFFSET.xy));
    show(textureProjOffset(tex, vec4(p.xy, depth(), 1.0) * divisor(), OFFSET.xy, bias(1.3)));
    show(textureLodOffset(tex, p.xy, lod(4.0), OFFSET.xy));
    show(textureProjLod(tex, vec3(p.xy, 1.0) * divisor(), lod(4.0)));
    show(textureProjLod(tex, vec4(p.xy, depth(), 1.0) * divisor(), lod(4.0)));
    show(textureProjLodOffset(tex, vec3(p.xy, 1.0) * divisor(), lod(4.0), OFFSET.xy));
    show(textureProjLodOffset(tex, vec4(p.xy, depth(), 1.0) * divisor(), lod(4.0), OFFSET.xy));
    show(textureGrad(tex, p.xy, dx.xy, dy.xy));
    show(textureGradOffset(tex, p.xy, dx.xy, dy.xy, OFFSET.xy));
    show(textureProjGrad(tex, vec3(p.xy, 1.0) * divisor(), dx.xy, dy.xy));
    show(textureProjGrad(tex, vec4(p.xy, depth(), 1.0) * divisor(), dx.xy, dy.xy));
    show(textureProjGradOffset(tex, vec3(p.xy, 1.0) * divisor(), dx.xy, dy.xy, OFFSET.xy));
    show(textureProjGradOffset(tex, vec4(p.xy, depth(), 1.0) * divisor(), dx.xy, dy.xy, OFFSET.xy));
    show(texelFetch(tex, at.xy, n));
    show(texelFetchOffset(tex, at.xy - ivec2(OFFSET.xy), n, OFFSET.xy));
    show(textureGather(tex, p.xy));
    show(textureGather(tex, p.xy, 2));
    show(textureGatherOffset(tex, p.xy, OFFSET.xy));
    show(textureGatherOffset(tex, p.xy, OFFSET.xy, 2));
    show(textureGatherOffsets(tex, p.xy, OFFSETS));
    show(textureGatherOffsets(tex, p.xy, OFFSETS, 2));
    show(textureSize(tex, n));
    show(textureQueryLod(tex, p.xy));
    show(textureQueryLevels(tex));
}
