// Edge detection with texelFetch, which neither filters nor wraps: outside the image it is undefined.
//
// glslrun-snapshot edges: run --size 64x64 --texture tile=tile.png
#version 330

uniform sampler2D tile;
out vec4 colour;

float red(ivec2 p) {
    return texelFetch(tile, clamp(p, ivec2(0), textureSize(tile, 0) - 1), 0).r;
}

void main() {
    ivec2 p = ivec2(gl_FragCoord.xy) / 8;
    vec2 gradient = vec2(0);
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            gradient += red(p + ivec2(x, y)) * vec2(x, y) * (x * y == 0 ? 2.0 : 1.0);
        }
    }
    colour = vec4(0.5 + gradient / 8.0, length(gradient) / 4.0, 1);
}
