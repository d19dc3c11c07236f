// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot filter_nearest_mipmap_nearest_wrap_t_mirror_wrap_r_clamp: run --size 8x26 --texture tex=8x3x1.png --sampler tex=filter:nearest,mipmap:nearest,wrap_t:mirror,wrap_r:clamp
#version 460
#include "inputs.glsl"
uniform isampler1DArray tex;
void main() {
    vec3 p = flatPoint(), dx = flatStep(4), dy = flatStep(7);
    int n = level(textureQueryLevels(tex));
    ivec3 at = texel(ivec3(textureSize(tex, n), 1));
    color = vec4(0.0);
    show(texture(tex, vec2(p.x, layer())));
    show(texture(tex, vec2(p.x, layer()), bias(1.3)));
    show(textureLod(tex, vec2(p.x, layer()), lod(4.0)));
    show(textureOffset(tex, vec2(p.x, layer()), OFFSET.x));
    show(textureOffset(tex, vec2(p.x, layer()), OFFSET.x, bias(1.3)));
    show(textureLodOffset(tex, vec2(p.x, layer()), lod(4.0), OFFSET.x));
    show(textureGrad(tex, vec2(p.x, layer()), dx.x, dy.x));
    show(textureGradOffset(tex, vec2(p.x, layer()), dx.x, dy.x, OFFSET.x));
    show(texelFetch(tex, at.xy, n));
    show(texelFetchOffset(tex, at.xy - ivec2(OFFSET.x, 0), n, OFFSET.x));
    show(textureSize(tex, n));
    show(textureQueryLod(tex, p.x));
    show(textureQueryLevels(tex));
}
