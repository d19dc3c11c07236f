// "Memory": Vulkan's default layouts. Word n of each block is the float n.
//
// glslrun-snapshot defaults: eval --vulkan --buffer Uniforms=@data/ramp.bin --buffer Storage=@data/ramp.bin --buffer Push=@data/ramp.bin -- passes()
#version 460
layout(binding = 0) uniform Uniforms { float inUniforms[2]; };
layout(binding = 1) buffer Storage { float inStorage[2]; };
layout(push_constant) uniform Push { float inPush[2]; };

bool passes() {
    assert_eq(vec3(inUniforms[1], inStorage[1], inPush[1]), vec3(4, 1, 1));
    return true;
}
