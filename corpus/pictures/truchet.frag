// Truchet tiles: two quarter circles, mirrored by one random bit, join into endless paths.
//
// glslrun-snapshot picture: run --size 128x128 --uniform 'resolution=vec2(128)'
#version 400

uniform vec2 resolution;
out vec4 colour;

// The signed distance to the arcs about (0, 0) and (1, 1).
float arcs(vec2 p) {
    return min(length(p), length(1.0 - p)) - 0.5;
}

void main() {
    float pixel = 8.0 / resolution.y;
    vec2 p = gl_FragCoord.xy * pixel, local = fract(p);
    uvec2 cell = uvec2(p);
    uint mirrored = uint(bitCount((cell.x + 37u * cell.y + 5u) * 0x9E3779B9u)) & 1u;
    if (mirrored == 1u) local.x = 1.0 - local.x;

    // Flipping the sign on alternate tiles makes the two sides agree across edges.
    float side = ((cell.x ^ cell.y ^ mirrored) & 1u) == 1u ? arcs(local) : -arcs(local);
    vec3 warm = mix(vec3(0.95, 0.35, 0.35), vec3(1, 0.75, 0.3), p.y / 8.0);
    vec3 fill = side > 0.0 ? warm : vec3(0.08, 0.2, 0.33);
    colour = vec4(mix(vec3(1, 0.96, 0.88), fill, smoothstep(0.03, 0.03 + pixel, abs(side))), 1);
}

#ifdef GLSLRUN_TEST
void test_arcs_end_at_the_middle_of_each_edge() {
    assert_near(vec2(arcs(vec2(0.5, 0)), arcs(vec2(0, 0.5))), vec2(0), 1e-6);
    assert_near(vec2(arcs(vec2(0.5, 1)), arcs(vec2(1, 0.5))), vec2(0), 1e-6);
}
#endif
