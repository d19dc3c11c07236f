// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot plain: run --size 8x4 --texture tex=12x1x1.png --tolerance 0.004
#version 460
#include "inputs.glsl"
uniform samplerBuffer tex;
void main() {
    vec3 p = flatPoint(), dx = flatStep(4), dy = flatStep(7);
    ivec3 at = texel(ivec3(textureSize(tex), 1, 1));
    color = vec4(0.0);
    show(texelFetch(tex, at.x));
    show(textureSize(tex));
}
