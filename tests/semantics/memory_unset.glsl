// "Memory": inputs that are not set.
//
// glslrun-allow-file: unset-input
#version 460

uniform vec4 loose;
uniform Block { mat2 inBlock; };
buffer Buffer { ivec4 inBuffer; };
uniform sampler2D plane;
uniform usampler3D volume;

void test_uniforms_and_buffers_are_zeros() {
    assert_eq(loose, vec4(0));
    assert_eq(inBlock, mat2(0));
    assert_eq(inBuffer, ivec4(0));
}

void test_a_sampler_is_opaque_black() {
    assert_eq(texture(plane, vec2(0.3)), vec4(0, 0, 0, 1));
    assert_eq(texture(volume, vec3(0.3)), uvec4(0, 0, 0, 1));
}
