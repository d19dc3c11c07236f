// The first triangle: the rasteriser blends the corners' colours.
//
// glslrun-snapshot picture: run triangle.vert --vertices triangle.json --size 64x64
#version 330

in vec3 blend;
out vec4 colour;

void main() {
    colour = vec4(blend, 1);
}
