// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot mipmap_linear_wrap_s_mirror_wrap_r_clamp: run --size 8x38 --texture tex=6x6x3.png --sampler tex=mipmap:linear,wrap_s:mirror,wrap_r:clamp --tolerance 0.004
// glslrun-snapshot mag_nearest_mipmap_nearest_wrap_s_border_wrap_t_clamp_wrap_r_mirror: run --size 8x38 --texture tex=6x6x3.png --sampler tex=mag:nearest,mipmap:nearest,wrap_s:border,wrap_t:clamp,wrap_r:mirror --tolerance 0.004
#version 460
#include "inputs.glsl"
uniform sampler2DArray tex;
void main() {
    vec3 p = flatPoint(), dx = flatStep(4), dy = flatStep(7);
    int n = level(textureQueryLevels(tex));
    ivec3 at = texel(ivec3(textureSize(tex, n)));
    color = vec4(0.0);
    show(texture(tex, vec3(p.xy, layer())));
    show(texture(tex, vec3(p.xy, layer()), bias(1.3)));
    show(textureLod(tex, vec3(p.xy, layer()), lod(4.0)));
    show(textureOffset(tex, vec3(p.xy, layer()), OFFSET.xy));
    show(textureOffset(tex, vec3(p.xy, layer()), OFFSET.xy, bias(1.3)));
    show(textureLodOffset(tex, vec3(p.xy, layer()), lod(4.0), OFFSET.xy));
    show(textureGrad(tex, vec3(p.xy, layer()), dx.xy, dy.xy));
    show(textureGradOffset(tex, vec3(p.xy, layer()), dx.xy, dy.xy, OFFSET.xy));
    show(texelFetch(tex, at.xyz, n));
    show(texelFetchOffset(tex, at.xyz - ivec3(OFFSET.xy, 0), n, OFFSET.xy));
    show(textureGather(tex, vec3(p.xy, layer())));
    show(textureGather(tex, vec3(p.xy, layer()), 2));
    show(textureGatherOffset(tex, vec3(p.xy, layer()), OFFSET.xy));
    show(textureGatherOffset(tex, vec3(p.xy, layer()), OFFSET.xy, 2));
    show(textureGatherOffsets(tex, vec3(p.xy, layer()), OFFSETS));
    show(textureGatherOffsets(tex, vec3(p.xy, layer()), OFFSETS, 2));
    show(textureSize(tex, n));
    show(textureQueryLod(tex, p.xy));
    show(textureQueryLevels(tex));
}
