// One shader under three samplers. It shows t and s from -0.5 to 1.5, so wrapping is visible.
//
// glslrun-snapshot linear_repeat: run --size 64x64 --texture tile=tile.png
// glslrun-snapshot nearest_clamp: run --size 64x64 --texture tile=tile.png --sampler tile=filter:nearest,wrap:clamp
// glslrun-snapshot nearest_mirror: run --size 64x64 --texture tile=tile.png --sampler tile=filter:nearest,wrap:mirror
#version 330

uniform sampler2D tile;
out vec4 colour;

void main() {
    colour = texture(tile, gl_FragCoord.xy / 32.0 - 0.5);
}
