// Comparisons of bits, since `assert_eq` takes -0.0 for 0.0 and no NaN for itself.
#extension GL_ARB_gpu_shader_int64 : require

#define F(word) uintBitsToFloat(word)
#define D(word) uint64BitsToDouble(word)
#define INF F(0x7f800000u)
#define NAN F(0x7fc00000u)
#define DOUBLE_NAN D(0x7ff8000000000000ul)
// Negative, signalling, and with a payload: nothing that a CPU makes by itself.
#define ODD_NAN F(0xffa12345u)
#define ODD_DOUBLE_NAN D(0xfff4000000012345ul)
#define INT_MIN int(0x80000000u)

#define BITS(From, To, cast) To bits(From x) { return cast(x); }
BITS(bool, bool, bool)
BITS(int, int, int)
BITS(uint, uint, uint)
BITS(int64_t, int64_t, int64_t)
BITS(uint64_t, uint64_t, uint64_t)
BITS(float, uint, floatBitsToUint)
BITS(vec2, uvec2, floatBitsToUint)
BITS(vec3, uvec3, floatBitsToUint)
BITS(vec4, uvec4, floatBitsToUint)
BITS(double, uint64_t, doubleBitsToUint64)
BITS(dvec2, u64vec2, doubleBitsToUint64)
BITS(dvec3, u64vec3, doubleBitsToUint64)
BITS(dvec4, u64vec4, doubleBitsToUint64)
uvec4 bits(mat2 m) { return bits(vec4(m)); }
uvec3[3] bits(mat3 m) { return uvec3[](bits(m[0]), bits(m[1]), bits(m[2])); }
uvec4[4] bits(mat4 m) { return uvec4[](bits(m[0]), bits(m[1]), bits(m[2]), bits(m[3])); }

#define SAME(found, expected) assert_eq(bits(found), bits(expected))

// `value`, but known only at run time.
#define LATE(value) (gl_FragCoord.x > 0.0 ? (value) : -(value))

// Each tries its operands as constants, at run time, and mixed.
#define CHECK1(f, a, expected) SAME(f(a), expected); SAME(f(LATE(a)), expected)
#define CHECK2(f, a, b, expected) \
    SAME(f(a, b), expected); SAME(f(LATE(a), LATE(b)), expected); \
    SAME(f(LATE(a), b), expected); SAME(f(a, LATE(b)), expected)
#define CHECK3(f, a, b, c, expected) \
    SAME(f(a, b, c), expected); SAME(f(LATE(a), LATE(b), LATE(c)), expected); \
    SAME(f(LATE(a), b, c), expected); SAME(f(a, b, LATE(c)), expected)
#define CHECK4(f, a, b, c, d, expected) \
    SAME(f(a, b, c, d), expected); SAME(f(LATE(a), LATE(b), LATE(c), LATE(d)), expected); \
    SAME(f(LATE(a), LATE(b), c, d), expected)
#define OPERATOR(a, op, b, expected) \
    SAME((a) op (b), expected); SAME(LATE(a) op LATE(b), expected); \
    SAME(LATE(a) op (b), expected); SAME((a) op LATE(b), expected)
