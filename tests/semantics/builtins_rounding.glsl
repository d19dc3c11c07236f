// "Built-in functions": the order of rounding. Written by model/generate.py.
// Each input gives other bits under each formula that its comment lists.
#version 460
#include "check.glsl"

#define TIMES(a, b) ((a) * (b))

void test_mod() {
    // Not y * (x / y - floor(x / y))
    // Not remainder(x, y)
    // Not rounded only once
    CHECK2(mod, -3.09, 1.07, 0.120000124);
    CHECK2(mod, -2.99lf, -0.4lf, -0.18999999999999995lf);
}

void test_mix() {
    // Not x + (y - x) * a
    // Not x - x * a + y * a
    // Not rounded only once
    CHECK3(mix, 3.27, 1.59, 1.54, 0.6828002);
    CHECK3(mix, 1.05lf, -3.88lf, 2.76lf, -12.556799999999999lf);
}

void test_smoothstep() {
    // Not (t := clip((x - a) / (b - a), 0, 1)) * (t * (3 - 2 * t))
    // Not 3 * (t := clip((x - a) / (b - a), 0, 1)) * t - 2 * t * t * t
    // Not (t := (x - a) * (1 / (b - a))) * t * (3 - 2 * t)
    // Not rounded only once
    CHECK3(smoothstep, -1.14, 3.17, -0.95, 0.0056587323);
    CHECK3(smoothstep, -1.86lf, 1.76lf, 1.04lf, 0.8970585730472882lf);
}

void test_radians() {
    // Not x * pi / 180
    // Not x / 180 * pi
    // Not float(x) * pi / 180
    CHECK1(radians, 0.82, 0.014311699);
}

void test_degrees() {
    // Not x * 180 / pi
    // Not x / pi * 180
    // Not float(x) * 180 / pi
    CHECK1(degrees, -0.51, -29.220848);
}

void test_inversesqrt() {
    // Not sqrt(1 / x)
    // Not sqrt(x) / x
    // Not rounded only once
    CHECK1(inversesqrt, 0.29, 1.8569535);
    CHECK1(inversesqrt, 0.07lf, 3.7796447300922718lf);
}

void test_pow() {
    // Not exp2(float(y * f32(log2(float(x)))))
    // Not exp(float(y * f32(log(float(x)))))
    CHECK2(pow, 3.68, 3.73, 129.00674);
}

void test_dot() {
    // Not backwards(x, y)
    // Not dot(x[:2], y[:2]) + dot(x[2:], y[2:])
    // Not rounded only once
    CHECK2(dot, vec4(3.1, 2.4, 2.3, 0.6), vec4(-2.0, -0.3, -2.1, -1.9), -12.89);
    CHECK2(dot, dvec4(0.1lf, 2.8lf, 1.0lf, 3.4lf), dvec4(-3.1lf, -0.8lf, -1.9lf, 3.6lf),
        7.790000000000001lf);
}

void test_length() {
    // Not sqrt(backwards(x, x))
    // Not rounded only once
    CHECK1(length, vec3(0.8, -2.4, -3.2), 4.079216);
    CHECK1(length, dvec3(3.8lf, -2.8lf, 1.5lf), 4.952776998815916lf);
}

void test_distance() {
    // Not sqrt(backwards(p - q, p - q))
    // Not rounded only once
    CHECK2(distance, vec3(-4.0, 0.9, -0.8), vec3(-2.6, 1.3, -1.2), 1.5099671);
    CHECK2(distance, dvec3(1.3lf, 0.7lf, 0.4lf), dvec3(-3.5lf, -3.4lf, -3.9lf),
        7.638062581571323lf);
}

void test_normalize() {
    // Not x * (1 / sqrt(dot(x, x)))
    // Not rounded only once
    CHECK1(normalize, vec3(-4.0, 2.9, -2.6), vec3(-0.71645945, 0.5194331, -0.46569863));
    CHECK1(normalize, dvec3(-0.8lf, -1.5lf, 4.0lf),
        dvec3(-0.18406618369169495lf, -0.345124094421928lf, 0.9203309184584746lf));
}

void test_cross() {
    // Not double(x[yzx]) * y[zxy] - y[yzx] * x[zxy]
    // Not x[yzx] * y[zxy] - double(y[yzx]) * x[zxy]
    // Not rounded only once
    CHECK2(cross, vec3(-1.4, 3.2, -2.8), vec3(1.7, -3.7, -0.9),
        vec3(-13.24, -6.0200005, -0.26000023));
}

void test_reflect() {
    // Not I - dot(N, I) * N - dot(N, I) * N
    // Not rounded only once
    CHECK2(reflect, vec3(-0.2, -1.5, 0.2), vec3(-3.9, -0.9, 1.3),
        vec3(18.442, 2.8019996, -6.0139995));
    CHECK2(reflect, dvec3(3.1lf, -3.1lf, 2.7lf), dvec3(2.2lf, 3.7lf, -3.6lf),
        dvec3(66.328lf, 103.23800000000001lf, -100.76400000000001lf));
}

void test_refract() {
    // Not eta * I - (eta * (d := dot(N, I)) + sqrt(1 - eta * (eta * (1 - d * d)))) * N
    // Not eta * (I - (d := dot(N, I)) * N) - sqrt(1 - eta * eta * (1 - d * d)) * N
    // Not rounded only once
    CHECK3(refract, vec3(1.8, 0.7, 3.0), vec3(2.0, -1.2, -4.0), 0.98,
        vec3(1.7596264, 0.68862414, 2.9487472));
    CHECK3(refract, dvec3(4.0lf, 0.4lf, -2.3lf), dvec3(-1.2lf, 1.7lf, 1.9lf), 1.56lf,
        dvec3(6.17492157688169lf, 0.7161944327509396lf, -3.484959163396008lf));
}

void test_product_of_mat4() {
    // Not product(m, [v], backwards)[0]
    // Not rounded only once
    CHECK2(TIMES, mat4(2.6, -1.2, 1.1, 2.5, -3.5, 2.6, 0.7, -1.6, -2.6, 0.3, 2.0, -3.4, -3.5, 2.6, 2.0, -3.3), vec4(-1.8, 3.7, -3.8, -1.8),
        vec4(-1.4500003, 5.9599996, -10.59, 8.44));
}

void test_product_of_vec3() {
    // Not product(m.T, [v], backwards)[0]
    // Not rounded only once
    CHECK2(TIMES, vec3(-3.5, -0.7, -0.3), mat3(0.4, 3.0, -0.8, -2.7, -1.7, -0.6, 3.0, 1.7, -1.5),
        vec3(-3.26, 10.82, -11.240001));
}

void test_product_of_mat3() {
    // Not product(a, b, backwards)
    // Not rounded only once
    CHECK2(TIMES, mat3(0.1, -3.9, 3.3, 0.7, 2.7, 3.4, 0.5, 3.2, 1.8), mat3(-2.4, 1.6, -3.4, -0.9, -3.4, -1.0, -3.1, -2.9, 3.2),
        mat3(-0.82000005, 2.8000002, -8.6, -2.97, -8.87, -16.33, -0.7399999, 14.5, -14.33));
}

void test_determinant_of_mat3() {
    // Not determinant(m.T)
    // Not -determinant(m[::-1])
    // Not rounded only once
    CHECK1(determinant, mat3(-3.6, 0.8, 1.9, 3.9, 1.4, -3.7, -2.1, -2.2, -0.2), 26.436);
    CHECK1(determinant, dmat3(-2.1lf, 1.9lf, 1.9lf, -0.8lf, 2.4lf, -0.7lf, 1.2lf, 1.2lf, -3.4lf),
        1.312000000000003lf);
}

void test_determinant_of_mat4() {
    // Not determinant(m.T)
    // Not determinant(m[::-1])
    // Not rounded only once
    CHECK1(determinant, mat4(2.9, -0.8, 3.5, 3.4, -1.1, -3.9, -3.2, -2.2, -3.7, 2.8, -3.9, -2.5, -3.7, 1.4, 2.2, 1.0),
        129.58249);
}

void test_inverse_of_mat2() {
    // Not adjugate(m) * (1 / determinant(m))
    // Not rounded only once
    CHECK1(inverse, mat2(2.5, -0.1, 3.8, -0.9),
        mat2(0.4812834, -0.053475935, 2.0320854, -1.3368984));
}

void test_inverse_of_mat3() {
    // Not adjugate(m) * (1 / determinant(m))
    // Not rounded only once
    CHECK1(inverse, mat3(-3.2, -1.3, 3.4, -1.4, -3.1, 0.2, -2.7, -0.8, 0.6),
        mat3(0.08673469, 0.098979585, -0.5244897, -0.015306122, -0.37040812, 0.21020408, 0.3698979, -0.048469372, -0.4132653));
}

void test_inverse_of_mat4() {
    // Not adjugate(m) * (1 / determinant(m))
    // Not adjugate(m.T).T / determinant(m)
    // Not rounded only once
    CHECK1(inverse, mat4(-1.0, 3.8, -2.7, 4.0, 3.9, 0.5, 2.7, 3.5, 1.8, 0.9, 1.0, -2.4, -0.8, 3.1, 3.5, -1.8),
        mat4(0.0294667, 0.09869744, 0.29667252, -0.13817014, 0.1553436, -0.018943045, 0.16601893, 0.087015726, -0.11394721, 0.09386777, -0.1871818, 0.17888036, 0.032875866, 0.10603099, -0.20989756, 0.0035367752));
}

void test_unpackUnorm4x8() {
    // Not fields(w, uint8) * f32(1 / 255)
    CHECK1(unpackUnorm4x8, 0x621347eeu, vec4(0.93333334, 0.2784314, 0.07450981, 0.38431373));
}

void test_unpackSnorm4x8() {
    // Not fields(w, int8) * f32(1 / 127)
    CHECK1(unpackSnorm4x8, 0xf7839102u, vec4(0.015748031, -0.87401575, -0.984252, -0.070866145));
}

void test_unpackUnorm2x16() {
    // Not fields(w, uint16) * f32(1 / 65535)
    CHECK1(unpackUnorm2x16, 0x017e015du, vec2(0.005325399, 0.0058289464));
}

void test_unpackSnorm2x16() {
    // Not fields(w, int16) * f32(1 / 32767)
    CHECK1(unpackSnorm2x16, 0x57950b94u, vec2(0.090456866, 0.6842555));
}
