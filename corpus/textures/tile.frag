// An 8 by 8 sprite, stored as one bit a pixel. It makes the texture that its neighbours sample:
// glslrun run tile.frag --size 8x8 -o tile.png
//
// glslrun-snapshot heart: run --size 8x8
#version 400

const uvec2 HEART = uvec2(0x7E3C1800u, 0x0066FFFFu); // A byte a row, from the bottom up.

out vec4 colour;

void main() {
    ivec2 p = ivec2(gl_FragCoord.xy) & 7;
    bool inside = bitfieldExtract(HEART[p.y / 4], p.y % 4 * 8 + p.x, 1) == 1u;
    colour = vec4(inside ? vec3(240, 40 + 12 * p.y, 90) : vec3(20, 30 + 10 * p.x, 110), 255) / 255.0;
}
