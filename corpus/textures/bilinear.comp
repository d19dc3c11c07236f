// What linear filtering computes, rebuilt from textureGather. Texel centres are at halves.
//
// glslrun-snapshot agree: run --texture tile=tile.png --uniform 'uv=vec2(0.28125, 0.25)' --tolerance 0.001
#version 430

layout(local_size_x = 1) in;
layout(std430, binding = 0) writeonly buffer Red { float filtered, rebuilt; };
uniform sampler2D tile;
uniform vec2 uv;

void main() {
    vec2 weight = fract(uv * vec2(textureSize(tile, 0)) - 0.5);
    vec4 red = textureGather(tile, uv); // Upper left, upper right, lower right, lower left.
    rebuilt = mix(mix(red.w, red.z, weight.x), mix(red.x, red.y, weight.x), weight.y);
    filtered = textureLod(tile, uv, 0.0).r;
}
