// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot mipmap_linear_wrap_s_mirror_wrap_r_clamp_compare_lequal: run --size 8x44 --texture tex=8x5x1.png --sampler tex=mipmap:linear,wrap_s:mirror,wrap_r:clamp,compare:lequal --tolerance 0.004
// glslrun-snapshot mag_nearest_mipmap_nearest_wrap_s_border_wrap_t_clamp_wrap_r_mirror_compare_greater: run --size 8x44 --texture tex=8x5x1.png --sampler tex=mag:nearest,mipmap:nearest,wrap_s:border,wrap_t:clamp,wrap_r:mirror,compare:greater --tolerance 0.004
#version 460
#include "inputs.glsl"
uniform sampler2DShadow tex;
void main() {
    vec3 p = flatPoint(), dx = flatStep(4), dy = flatStep(7);
    int n = level(textureQueryLevels(tex));
    color = vec4(0.0);
    show(texture(tex, vec3(p.xy, depth())));
    show(texture(tex, vec3(p.xy, depth()), bias(1.3)));
    show(textureProj(tex, vec4(p.xy, depth(), 1.0) * divisor()));
    show(textureProj(tex, vec4(p.xy, depth(), 1.0) * divisor(), bias(1.3)));
    show(textureLod(tex, vec3(p.xy, depth()), lod(4.0)));
    show(textureOffset(tex, vec3(p.xy, depth()), OFFSET.xy));
    show(textureOffset(tex, vec3(p.xy, depth()), OFFSET.xy, bias(1.3)));
    show(textureProjOffset(tex, vec4(p.xy, depth(), 1.0) * divisor(), OFFSET.xy));
    show(textureProjOffset(tex, vec4(p.xy, depth(), 1.0) * divisor(), OFFSET.xy, bias(1.3)));
    show(textureLodOffset(tex, vec3(p.xy, depth()), lod(4.0), OFFSET.xy));
    show(textureProjLod(tex, vec4(p.xy, depth(), 1.0) * divisor(), lod(4.0)));
    show(textureProjLodOffset(tex, vec4(p.xy, depth(), 1.0) * divisor(), lod(4.0), OFFSET.xy));
    show(textureGrad(tex, vec3(p.xy, depth()), dx.xy, dy.xy));
    show(textureGradOffset(tex, vec3(p.xy, depth()), dx.xy, dy.xy, OFFSET.xy));
    show(textureProjGrad(tex, vec4(p.xy, depth(), 1.0) * divisor(), dx.xy, dy.xy));
    show(textureProjGradOffset(tex, vec4(p.xy, depth(), 1.0) * divisor(), dx.xy, dy.xy, OFFSET.xy));
    show(textureGather(tex, p.xy, depth()));
    show(textureGatherOffset(tex, p.xy, depth(), OFFSET.xy));
    show(textureGatherOffsets(tex, p.xy, depth(), OFFSETS));
    show(textureSize(tex, n));
    show(textureQueryLod(tex, p.xy));
    show(textureQueryLevels(tex));
}
