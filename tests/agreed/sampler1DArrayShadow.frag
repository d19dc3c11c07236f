// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot mipmap_linear_wrap_s_mirror_wrap_r_clamp_compare_lequal: run --size 8x22 --texture tex=8x3x1.png --sampler tex=mipmap:linear,wrap_s:mirror,wrap_r:clamp,compare:lequal --tolerance 0.004
// glslrun-snapshot mag_nearest_mipmap_nearest_wrap_s_border_wrap_t_clamp_wrap_r_mirror_compare_greater: run --size 8x22 --texture tex=8x3x1.png --sampler tex=mag:nearest,mipmap:nearest,wrap_s:border,wrap_t:clamp,wrap_r:mirror,compare:greater --tolerance 0.004
#version 460
#include "inputs.glsl"
uniform sampler1DArrayShadow tex;
void main() {
    vec3 p = flatPoint(), dx = flatStep(4), dy = flatStep(7);
    int n = level(textureQueryLevels(tex));
    color = vec4(0.0);
    show(texture(tex, vec3(p.x, layer(), depth())));
    show(texture(tex, vec3(p.x, layer(), depth()), bias(1.3)));
    show(textureLod(tex, vec3(p.x, layer(), depth()), lod(4.0)));
    show(textureOffset(tex, vec3(p.x, layer(), depth()), OFFSET.x));
    show(textureOffset(tex, vec3(p.x, layer(), depth()), OFFSET.x, bias(1.3)));
    show(textureLodOffset(tex, vec3(p.x, layer(), depth()), lod(4.0), OFFSET.x));
    show(textureGrad(tex, vec3(p.x, layer(), depth()), dx.x, dy.x));
    show(textureGradOffset(tex, vec3(p.x, layer(), depth()), dx.x, dy.x, OFFSET.x));
    show(textureSize(tex, n));
    show(textureQueryLod(tex, p.x));
    show(textureQueryLevels(tex));
}
