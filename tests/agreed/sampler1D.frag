// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot mipmap_linear_wrap_s_mirror_wrap_r_clamp: run --size 8x58 --texture tex=12x1x1.png --sampler tex=mipmap:linear,wrap_s:mirror,wrap_r:clamp --tolerance 0.004
// glslrun-snapshot mag_nearest_mipmap_nearest_wrap_s_border_wrap_t_clamp_wrap_r_mirror: run --size 8x58 --texture tex=12x1x1.png --sampler tex=mag:nearest,mipmap:nearest,wrap_s:border,wrap_t:clamp,wrap_r:mirror --tolerance 0.004
#version 460
#include "inputs.glsl"
uniform sampler1D tex;
void main() {
    vec3 p = flatPoint(), dx = flatStep(4), dy = flatStep(7);
    int n = level(textureQueryLevels(tex));
    ivec3 at = texel(ivec3(textureSize(tex, n), 1, 1));
    color = vec4(0.0);
    show(texture(tex, p.x));
    show(texture(tex, p.x, bias(1.3)));
    show(textureProj(tex, vec2(p.x, 1.0) * divisor()));
    show(textureProj(tex, vec2(p.x, 1.0) * divisor(), bias(1.3)));
    show(textureProj(tex, vec4(p.x, 9.0, depth(), 1.0) * divisor()));
    show(textureProj(tex, vec4(p.x, 9.0, depth(), 1.0) * divisor(), bias(1.3)));
    show(textureLod(tex, p.x, lod(4.0)));
    show(textureOffset(tex, p.x, OFFSET.x));
    show(textureOffset(tex, p.x, OFFSET.x, bias(1.3)));
    show(textureProjOffset(tex, vec2(p.x, 1.0) * divisor(), OFFSET.x));
    show(textureProjOffset(tex, vec2(p.x, 1.0) * divisor(), OFFSET.x, bias(1.3)));
    show(textureProjOffset(tex, vec4(p.x, 9.0, depth(), 1.0) * divisor(), OFFSET.x));
    show(textureProjOffset(tex, vec4(p.x, 9.0, depth(), 1.0) * divisor(), OFFSET.x, bias(1.3)));
    show(textureLodOffset(tex, p.x, lod(4.0), OFFSET.x));
    show(textureProjLod(tex, vec2(p.x, 1.0) * divisor(), lod(4.0)));
    show(textureProjLod(tex, vec4(p.x, 9.0, depth(), 1.0) * divisor(), lod(4.0)));
    show(textureProjLodOffset(tex, vec2(p.x, 1.0) * divisor(), lod(4.0), OFFSET.x));
    show(textureProjLodOffset(tex, vec4(p.x, 9.0, depth(), 1.0) * divisor(), lod(4.0), OFFSET.x));
    show(textureGrad(tex, p.x, dx.x, dy.x));
    show(textureGradOffset(tex, p.x, dx.x, dy.x, OFFSET.x));
    show(textureProjGrad(tex, vec2(p.x, 1.0) * divisor(), dx.x, dy.x));
    show(textureProjGrad(tex, vec4(p.x, 9.0, depth(), 1.0) * divisor(), dx.x, dy.x));
    show(textureProjGradOffset(tex, vec2(p.x, 1.0) * divisor(), dx.x, dy.x, OFFSET.x));
    show(textureProjGradOffset(tex, vec4(p.x, 9.0, depth(), 1.0) * divisor(), dx.x, dy.x, OFFSET.x));
    show(texelFetch(tex, at.x, n));
    show(texelFetchOffset(tex, at.x - int(OFFSET.x), n, OFFSET.x));
    show(textureSize(tex, n));
    show(textureQueryLod(tex, p.x));
    show(textureQueryLevels(tex));
}
