// Reads vertices from JSON. Run alone, a vertex shader prints its outputs.
//
// glslrun-snapshot outputs: run --vertices triangle.json --uniform scale=0.5
#version 330

in vec2 position;
in vec3 tint;
uniform float scale = 1.0;
out vec3 blend;

void main() {
    blend = tint;
    gl_Position = vec4(position * scale, 0, 1);
}
