// Flat shading with no normals in the mesh: the derivatives of a position lie in its face.
// The depth test, which cubes.json turns on, hides the faces behind.
//
// glslrun-snapshot picture: run cubes.vert --vertices cubes.json --size 128x128
#version 330

in vec3 local;
flat in vec3 tint;
out vec4 colour;

void main() {
    vec3 normal = normalize(cross(dFdx(local), dFdy(local)));
    float light = 0.35 + 0.65 * max(dot(normal, normalize(vec3(1, 4, 2.5))), 0.0);
    colour = vec4(tint * light, 1);
}
