// Stained glass from Voronoi cells: one point in each grid square, and a search of its neighbours.
//
// glslrun-snapshot picture: run --size 128x128 --uniform 'resolution=vec2(128)'
#version 400

uniform vec2 resolution;
out vec4 colour;

// Four random numbers from 0 to 1, one from each byte of a hash.
vec4 random(ivec2 cell) {
    uint h = uint(cell.x) * 0x9E3779B9u + uint(cell.y) * 0x85EBCA6Bu + 1u;
    h = (h ^ h >> 15) * 0xC2B2AE35u;
    h = (h ^ h >> 13) * 0x85EBCA6Bu;
    return unpackUnorm4x8(h ^ h >> 16);
}

void main() {
    vec2 p = 6.0 * gl_FragCoord.xy / resolution.y;
    float nearest = 9.0, second = 9.0, shade = 0.0;
    for (int i = 0; i < 9; i++) {
        ivec2 cell = ivec2(p) + ivec2(i % 3, i / 3) - 1;
        vec4 r = random(cell);
        float range = distance(p, vec2(cell) + 0.15 + 0.7 * r.xy);
        second = min(second, max(nearest, range));
        if (range < nearest) {
            nearest = range;
            shade = 0.3 * r.z + 0.06 * float(cell.x + cell.y);
        }
    }
    vec3 glass = 0.58 + 0.42 * cos(6.2832 * (shade + vec3(0, 0.2, 0.4)));
    colour = vec4(glass * (1.05 - 0.5 * nearest) * smoothstep(0.02, 0.12, second - nearest), 1);
}
