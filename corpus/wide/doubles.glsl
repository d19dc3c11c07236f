// Doubles keep small offsets far from the origin. A literal needs `lf`, or it is a float first.
//
// glslrun-snapshot tenth: eval dvec2(0.1, 0.1lf)

// Subtract in double precision; what remains is small enough for a float.
vec3 relativeToCamera(dvec3 position, dvec3 camera) {
    return vec3(position - camera);
}

// GLSL has no exp() for doubles. This series is for x from -1 to 1.
double expSeries(double x) {
    double sum = 1.0lf;
    for (int n = 20; n > 0; n--) sum = 1.0lf + sum * x / double(n);
    return sum;
}

#ifdef GLSLRUN_TEST
void test_centimetres_on_the_surface_of_the_earth() {
    dvec3 camera = dvec3(6371000.0lf, 0, 0), position = camera + dvec3(0.01lf, 0, 0);
    assert_near(relativeToCamera(position, camera).x, 0.01, 1e-8);
    assert_eq(vec3(position) - vec3(camera), vec3(0));
}

void test_exp() {
    assert_near(expSeries(1.0lf), 2.718281828459045lf, 1e-15lf);
    assert_near(expSeries(-0.5lf), 0.6065306597126334lf, 1e-15lf);
}

void test_bits() {
    assert_eq(unpackDouble2x32(0.1lf), uvec2(0x9999999Au, 0x3FB99999u));
}
#endif
