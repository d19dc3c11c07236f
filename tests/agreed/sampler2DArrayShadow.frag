// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot mipmap_linear_wrap_s_mirror_wrap_r_clamp_compare_lequal: run --size 8x20 --texture tex=6x6x3.png --sampler tex=mipmap:linear,wrap_s:mirror,wrap_r:clamp,compare:lequal --tolerance 0.004
// glslrun-snapshot mag_nearest_mipmap_nearest_wrap_s_border_wrap_t_clamp_wrap_r_mirror_compare_greater: run --size 8x20 --texture tex=6x6x3.png --sampler tex=mag:nearest,mipmap:nearest,wrap_s:border,wrap_t:clamp,wrap_r:mirror,compare:greater --tolerance 0.004
#version 460
#include "inputs.glsl"
uniform sampler2DArrayShadow tex;
void main() {
    vec3 p = flatPoint(), dx = flatStep(4), dy = flatStep(7);
    int n = level(textureQueryLevels(tex));
    color = vec4(0.0);
    show(texture(tex, vec4(p.xy, layer(), depth())));
    show(textureOffset(tex, vec4(p.xy, layer(), depth()), OFFSET.xy));
    show(textureGrad(tex, vec4(p.xy, layer(), depth()), dx.xy, dy.xy));
    show(textureGradOffset(tex, vec4(p.xy, layer(), depth()), dx.xy, dy.xy, OFFSET.xy));
    show(textureGather(tex, vec3(p.xy, layer()), depth()));
    show(textureGatherOffset(tex, vec3(p.xy, layer()), depth(), OFFSET.xy));
    show(textureGatherOffsets(tex, vec3(p.xy, layer()), depth(), OFFSETS));
    show(textureSize(tex, n));
    show(textureQueryLod(tex, p.xy));
    show(textureQueryLevels(tex));
}
