// A floor that recedes to the horizon. Without mipmaps, its far end is noise.
//
// glslrun-snapshot aliased: run --size 128x64 --texture tile=tile.png
// glslrun-snapshot mipmapped: run --size 128x64 --texture tile=tile.png --sampler tile=mipmap:linear
#version 330

uniform sampler2D tile;
out vec4 colour;

void main() {
    vec2 p = gl_FragCoord.xy - vec2(64, 68);
    colour = texture(tile, vec2(p.x * 2.0, 256) / -p.y);
}
