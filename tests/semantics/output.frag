// "Output conversion" to PNG, an unwritten output, and the depth of a fragment without a vertex
// shader. model/generate.py writes the snapshot.
//
// glslrun-snapshot bytes: run --size 4x1
// glslrun-allow-file: nan-color, uninitialized
#version 460
out vec4 colour;

void main() {
    assert_eq(gl_FragCoord.z, 0.5);
    vec4 ties = vec4(0.5, 2.5, 3.5, 126.5) / 255.0;
    vec4 extremes = vec4(uintBitsToFloat(0x7fc00000u), -1, 2, 1e30);
    vec4 withoutGamma = vec4(0.5, 0, 0, 1);
    if (gl_FragCoord.x < 3.0) colour = vec4[](ties, extremes, withoutGamma)[int(gl_FragCoord.x)];
}
