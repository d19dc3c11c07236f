// Written by tests/peers/textures.py. llvmpipe agrees, except as its EXPLAINED says.
// glslrun-snapshot plain: run --size 8x6 --texture tex=6x6x3.png
#version 460
#include "inputs.glsl"
uniform isampler2DMSArray tex;
void main() {
    vec3 p = flatPoint(), dx = flatStep(4), dy = flatStep(7);
    ivec3 at = texel(ivec3(textureSize(tex)));
    color = vec4(0.0);
    show(texelFetch(tex, at.xyz, 0));
    show(textureSize(tex));
    show(min(textureSamples(tex), 1));
}
