// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot wrap_s_clamp_wrap_t_border_wrap_r_clamp: run --size 8x42 --texture tex=8x5x1.png --sampler tex=wrap_s:clamp,wrap_t:border,wrap_r:clamp --tolerance 0.004
// glslrun-snapshot min_nearest_wrap_border: run --size 8x42 --texture tex=8x5x1.png --sampler tex=min:nearest,wrap:border --tolerance 0.004
#version 460
#include "inputs.glsl"
uniform sampler2DRect tex;
void main() {
    vec3 p = flatPoint() * 8.0, dx = flatStep(4) * 8.0, dy = flatStep(7) * 8.0;
    ivec3 at = texel(ivec3(textureSize(tex), 1));
    color = vec4(0.0);
    show(texture(tex, p.xy));
    show(textureProj(tex, vec3(p.xy, 1.0) * divisor()));
    show(textureProj(tex, vec4(p.xy, depth(), 1.0) * divisor()));
    show(textureOffset(tex, p.xy, OFFSET.xy));
    show(textureProjOffset(tex, vec3(p.xy, 1.0) * divisor(), OFFSET.xy));
    show(textureProjOffset(tex, vec4(p.xy, depth(), 1.0) * divisor(), OFFSET.xy));
    show(textureGrad(tex, p.xy, dx.xy, dy.xy));
    show(textureGradOffset(tex, p.xy, dx.xy, dy.xy, OFFSET.xy));
    show(textureProjGrad(tex, vec3(p.xy, 1.0) * divisor(), dx.xy, dy.xy));
    show(textureProjGrad(tex, vec4(p.xy, depth(), 1.0) * divisor(), dx.xy, dy.xy));
    show(textureProjGradOffset(tex, vec3(p.xy, 1.0) * divisor(), dx.xy, dy.xy, OFFSET.xy));
    show(textureProjGradOffset(tex, vec4(p.xy, depth(), 1.0) * divisor(), dx.xy, dy.xy, OFFSET.xy));
    show(texelFetch(tex, at.xy));
    show(texelFetchOffset(tex, at.xy - ivec2(OFFSET.xy), OFFSET.xy));
    show(textureGather(tex, p.xy));
    show(textureGather(tex, p.xy, 2));
    show(textureGatherOffset(tex, p.xy, OFFSET.xy));
    show(textureGatherOffset(tex, p.xy, OFFSET.xy, 2));
    show(textureGatherOffsets(tex, p.xy, OFFSETS));
    show(textureGatherOffsets(tex, p.xy, OFFSETS, 2));
    show(textureSize(tex));
}
