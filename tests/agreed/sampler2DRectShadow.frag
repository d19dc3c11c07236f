// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot wrap_s_clamp_wrap_t_border_wrap_r_clamp_compare_lequal: run --size 8x24 --texture tex=8x5x1.png --sampler tex=wrap_s:clamp,wrap_t:border,wrap_r:clamp,compare:lequal --tolerance 0.004
// glslrun-snapshot min_nearest_wrap_border_compare_greater: run --size 8x24 --texture tex=8x5x1.png --sampler tex=min:nearest,wrap:border,compare:greater --tolerance 0.004
#version 460
#include "inputs.glsl"
uniform sampler2DRectShadow tex;
void main() {
    vec3 p = flatPoint() * 8.0, dx = flatStep(4) * 8.0, dy = flatStep(7) * 8.0;
    color = vec4(0.0);
    show(texture(tex, vec3(p.xy, depth())));
    show(textureProj(tex, vec4(p.xy, depth(), 1.0) * divisor()));
    show(textureOffset(tex, vec3(p.xy, depth()), OFFSET.xy));
    show(textureProjOffset(tex, vec4(p.xy, depth(), 1.0) * divisor(), OFFSET.xy));
    show(textureGrad(tex, vec3(p.xy, depth()), dx.xy, dy.xy));
    show(textureGradOffset(tex, vec3(p.xy, depth()), dx.xy, dy.xy, OFFSET.xy));
    show(textureProjGrad(tex, vec4(p.xy, depth(), 1.0) * divisor(), dx.xy, dy.xy));
    show(textureProjGradOffset(tex, vec4(p.xy, depth(), 1.0) * divisor(), dx.xy, dy.xy, OFFSET.xy));
    show(textureGather(tex, p.xy, depth()));
    show(textureGatherOffset(tex, p.xy, depth(), OFFSET.xy));
    show(textureGatherOffsets(tex, p.xy, depth(), OFFSETS));
    show(textureSize(tex));
}
