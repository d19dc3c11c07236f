// Derivatives are differences within a 2 by 2 block of pixels, so the slope of x * x comes in pairs.
// A fine derivative uses the pixel's own row.
//
// glslrun-snapshot slopes: run --size 4x2 --float
#version 450

out vec4 result;

void main() {
    vec2 p = floor(gl_FragCoord.xy);
    result = vec4(dFdx(p.x * p.x), dFdy(3.0 * p.y), dFdxFine(p.x * p.y), fwidth(p.x - 2.0 * p.y));
}
