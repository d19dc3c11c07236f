// OpenGL's perspective matrix, and recovering distance from a depth buffer's value.
//
// glslrun-snapshot matrix: eval --tolerance 1e-6 -- perspective(radians(90.0), 2.0, 1.0, 9.0)

mat4 perspective(float fieldOfView, float aspect, float near, float far) {
    float f = 1.0 / tan(0.5 * fieldOfView), range = near - far;
    return mat4(
        vec4(f / aspect, 0, 0, 0),
        vec4(0, f, 0, 0),
        vec4(0, 0, (near + far) / range, -1),
        vec4(0, 0, 2.0 * near * far / range, 0));
}

float linearDepth(float depth, float near, float far) {
    return near * far / mix(far, near, depth);
}

float depthAt(float z) {
    vec4 clip = perspective(1.0, 1.5, 0.5, 100.0) * vec4(0, 0, -z, 1);
    return 0.5 + 0.5 * clip.z / clip.w;
}

#ifdef GLSLRUN_TEST
void test_the_planes_map_to_zero_and_one() {
    assert_near(vec2(depthAt(0.5), depthAt(100.0)), vec2(0, 1), 1e-6);
}

void test_recovers_distance() {
    assert_near(linearDepth(depthAt(7.0), 0.5, 100.0), 7.0, 1e-4);
}
#endif
