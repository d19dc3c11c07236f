// Arguments for the lookups, made from the pixel's position. Each pair of rows shows one call.
// They are exact in single precision, and stay clear of the ties between texels and between levels.

out vec4 color;

// A number below `count`, which is the same in all four pixels of a quad.
int pick(int salt, int count) {
    uvec2 quad = uvec2(gl_FragCoord.xy) / 2u;
    uint h = (quad.x * 4096u + quad.y * 32u + uint(salt) + 1u) * 0x9e3779b1u;
    h = (h ^ h >> 15) * 0x85ebca6bu;
    return int((h ^ h >> 13) >> 8) % count;
}

ivec3 pick3(int salt, int count) {
    return ivec3(pick(salt, count), pick(salt + 1, count), pick(salt + 2, count));
}

vec2 inQuad() { return vec2(ivec2(gl_FragCoord.xy) & 1); }

// From magnification to beyond the last level.
vec3 flatStep(int salt) { return vec3((pick3(salt, 7) - 3) * (1 << pick(0, 5))) / 64.0; }

vec3 flatPoint() {
    return vec3(2 * pick3(1, 192) - 127) / 128.0 + inQuad().x * flatStep(4) + inQuad().y * flatStep(7);
}

// Turns a vector given along s, t and the normal to one of the faces.
vec3 onFace(vec3 v) {
    v = pick(10, 2) == 0 ? v : v.yxz;
    v = pick(11, 2) == 0 ? v : -v;
    return 1.5 * (pick(12, 3) == 0 ? v : pick(12, 3) == 1 ? v.yzx : v.zxy);
}

// Filtering crosses the cube's edges, but not its corners, where OpenGL leaves the result open.
vec3 cubeStep(int salt) { return onFace(vec3(pick3(salt, 8) * 2 - 7) * vec3(1.0 / 19.0, 0.01, 0.01)); }

vec3 cubePoint() {
    vec3 centre = onFace(vec3(float(2 * pick(1, 64) - 63) / 67.0, float(2 * pick(2, 16) - 15) / 61.0, 1.0));
    return centre + inQuad().x * cubeStep(4) + inQuad().y * cubeStep(7);
}

float layer() { return float(pick(13, 20)) / 4.0 - 1.125; }
float depth() { return float(2 * pick(14, 80) - 15) / 128.0; }
float divisor() { return float(2 * pick(15, 8) - 7) / 2.0; }
float lod(float most) { return float(pick(16, int(4.0 * most) + 4)) / 4.0 - 0.875; }
float bias(float most) { return most * float(2 * pick(17, 8) - 7) / 7.0; }
ivec3 texel(ivec3 size) { return (pick3(19, 1024) + ivec3(inQuad(), 0)) % size; }

// llvmpipe takes the level of textureSize and texelFetch from one pixel of a block.
int level(int levels) { return (int(gl_FragCoord.x) / 4 + int(gl_FragCoord.y) / 4) % levels; }

const ivec3 OFFSET = ivec3(-3, 2, 1);
const ivec2 OFFSETS[4] = ivec2[](ivec2(-3, 2), ivec2(0, 1), ivec2(5, -4), ivec2(-1, -8));

int calls = 0;

void show(vec4 value) { color = calls++ == int(gl_FragCoord.y) / 2 ? value : color; }
void show(float value) { show(vec4(value)); }
void show(ivec4 value) { show(vec4(value) / 255.0); }
void show(uvec4 value) { show(ivec4(value)); }
void show(ivec3 value) { show(ivec4(value, 0)); }
void show(ivec2 value) { show(ivec3(value, 0)); }
void show(int value) { show(ivec2(value, 0)); }
void show(vec2 levels) { show(vec4(clamp(levels / 16.0 + 0.5, 0.0, 1.0), 0.0, 0.0)); }
