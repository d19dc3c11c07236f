// Rays against spheres and triangles. An `out` parameter is undefined until it is written, so
// these write theirs on a miss too.

bool hitSphere(vec3 origin, vec3 direction, vec4 sphere, out float t) {
    vec3 offset = origin - sphere.xyz;
    float b = dot(offset, direction), square = b * b - dot(offset, offset) + sphere.w * sphere.w;
    t = square < 0.0 ? -1.0 : -b - sqrt(square);
    return t >= 0.0;
}

// Solves origin + t * direction = a + u * (b - a) + v * (c - a).
bool hitTriangle(vec3 origin, vec3 direction, vec3 a, vec3 b, vec3 c, out vec3 tuv) {
    mat3 system = mat3(-direction, b - a, c - a);
    tuv = abs(determinant(system)) < 1e-8 ? vec3(-1) : inverse(system) * (origin - a);
    return all(greaterThanEqual(tuv, vec3(0))) && tuv.y + tuv.z <= 1.0;
}

#ifdef GLSLRUN_TEST
void test_sphere() {
    float t;
    assert(hitSphere(vec3(3, 0, 0), vec3(0, 0, 1), vec4(0, 0, 10, 5), t));
    assert_near(t, 6.0, 1e-6);
    assert(!hitSphere(vec3(6, 0, 0), vec3(0, 0, 1), vec4(0, 0, 10, 5), t));
}

void test_triangle() {
    vec3 a = vec3(0, 0, 3), b = vec3(4, 0, 3), c = vec3(0, 2, 3), tuv;
    assert(hitTriangle(vec3(1, 1, 0), vec3(0, 0, 1), a, b, c, tuv));
    assert_near(tuv, vec3(3, 0.25, 0.5), 1e-6);
    assert(!hitTriangle(vec3(1, 1, 0), vec3(1, 0, 0), a, b, c, tuv));
}
#endif
