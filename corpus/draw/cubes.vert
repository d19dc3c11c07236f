// Instancing and perspective: gl_InstanceID places each copy of an indexed cube. See cubes.frag.
#version 330

in vec3 corner;
out vec3 local;
flat out vec3 tint;

mat2 turn(float angle) {
    return mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
}

void main() {
    ivec3 cell = ivec3(gl_InstanceID) >> ivec3(0, 1, 2) & 1;
    vec3 p = corner * 0.42 + (vec3(cell) - 0.5) * 1.15;
    p.xz = turn(0.6) * p.xz;
    p.yz = turn(0.5) * p.yz;
    p.z -= 5.0;
    local = corner;
    tint = 0.3 + 0.7 * vec3(cell);
    gl_Position = vec4(2.7 * p.xy, -1.25 * p.z - 2.25, -p.z); // Near is 1, and far is 9.
}

#ifdef GLSLRUN_TEST
void test_turns_anticlockwise() {
    assert_near(turn(radians(90.0)) * vec2(1, 0), vec2(0, 1), 1e-6);
}
#endif
