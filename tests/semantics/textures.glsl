// "Textures" and "Levels". Written by model/generate.py.
// Each lookup gives other bits under each model that its comment lists.
//
// glslrun-snapshot all: eval --texture plane=data/plane.exr --sampler plane=mipmap:linear --texture blocky=data/plane.exr --sampler blocky=filter:nearest --texture mirrored=data/plane.exr --sampler mirrored=wrap:mirror --texture stepped=data/plane.exr --sampler stepped=mag:nearest,mipmap:nearest --texture rectangle=data/plane.exr --sampler rectangle=wrap:repeat --texture floatShadow=data/plane.exr --sampler floatShadow=compare:lequal --texture bytes=data/bytes.png --sampler bytes=mipmap:linear --texture bordered=data/bytes.png --sampler bordered=wrap:border --texture integers=data/bytes.png --sampler integers=mipmap:nearest --texture shadow=data/bytes.png --sampler shadow=compare:lequal --texture volume=data/slices.exr --sampler volume=mipmap:linear --texture layers=data/slices.exr --sampler layers=filter:nearest --texture box=data/slices.exr --sampler box=mipmap:nearest --texture blockyBox=data/slices.exr --sampler blockyBox=filter:nearest -- passes()
#version 460
#include "check.glsl"

uniform sampler2D plane;
uniform sampler2D blocky;
uniform sampler2D mirrored;
uniform sampler2D stepped;
uniform sampler2DRect rectangle;
uniform sampler2DShadow floatShadow;
uniform sampler2D bytes;
uniform sampler2D bordered;
uniform usampler2D integers;
uniform sampler2DShadow shadow;
uniform sampler3D volume;
uniform sampler2DArray layers;
uniform samplerCube box;
uniform samplerCube blockyBox;

float nearest(vec2 p) { return texture(blocky, p).r; }
float integersAreNearest(vec2 p) { return float(texture(integers, p).r); }
float linear(vec2 p) { return texture(plane, p).r; }
float linearVolume(vec3 p) { return texture(volume, p).r; }
float offsetInTexels(vec2 p) { return textureOffset(plane, p, ivec2(7, -5)).r; }
float wholeNumbers(vec2 p) { return texture(bytes, p).r; }
float border(vec2 p) { return texture(bordered, p).r; }
float borderAlpha(vec2 p) { return texture(bordered, p).a; }
float repeatsIndices(vec2 p) { return texture(plane, p).r; }
float mirrorsIndices(vec2 p) { return texture(mirrored, p).r; }
float rectangleClamps(vec2 p) { return textureOffset(rectangle, p, ivec2(1, 2)).r; }
float projection(vec3 p) { return textureProj(plane, p).r; }
float arrayLayer(vec3 p) { return texture(layers, p).r; }
float comparison(vec3 p) { return texture(shadow, p); }
float referenceIsClamped(vec3 p) { return texture(shadow, p); }
float floatReferenceIsNot(vec3 p) { return texture(floatShadow, p); }
float cubeTies(vec3 p) { return texture(blockyBox, p).r; }
float cubeFace(vec3 p) { return texture(box, p).r; }
float cubeEdge(vec3 p) { return texture(box, p).r; }
float cubeCorner(vec3 p) { return texture(box, p).r; }
vec4 gathers(vec2 p) { return textureGather(plane, p); }
float levelOfDetail(vec4 p) { return textureGrad(plane, p.xy, vec2(0.1, 0), p.zw).r; }
float biased(vec3 p) { return texture(plane, p.xy + floor(gl_FragCoord.xy) / vec2(5, 6), p.z).r; }
float cubeGradients(vec3 p) { return textureGrad(box, vec3(0.5, 0, 1), p, vec3(0)).r; }
float whichFilter(vec3 p) { return textureLod(stepped, p.xy, p.z).r; }
float nearestLevel(vec3 p) { return textureLod(stepped, p.xy, p.z).r; }
float linearLevels(vec3 p) { return textureLod(plane, p.xy, p.z).r; }
float floatMipmaps(vec3 p) { return texelFetch(plane, ivec2(p), int(p.z)).r; }
float byteMipmaps(vec2 p) { return texelFetch(bytes, ivec2(p), 1).r; }
float volumeMipmaps(vec4 p) { return texelFetch(volume, ivec3(p), int(p.w)).r; }
float integerMipmaps(vec2 p) { return float(texelFetch(integers, ivec2(p), 1).r); }

bool passes() {
    // Not PLANE[tuple(floor(double(p) * (10, 6)).astype(int) % (10, 6))]
    CHECK1(nearest, vec2(0.7, 0.5), 0.45346245);
    CHECK1(nearest, vec2(-0.1, -0.01), 1.4511832);

    // Not rint(linear(BYTES, p))
    CHECK1(integersAreNearest, vec2(0.819, 0.32), 252.0);

    // Not linear(PLANE, p, blend=mix)
    // Not linear(PLANE, p, blend=coarse)
    // Not linear(PLANE, p, x_first=False)
    // Not linear(PLANE, double(p))
    CHECK1(linear, vec2(0.548, 0.612), 1.7917093);

    // Not linear(SLICES, p, x_first=False)
    // Not linear(SLICES, p, blend=mix)
    CHECK1(linearVolume, vec3(0.391, 0.197, 0.331), 0.23184705);

    // Not linear(PLANE, p + f32([7 / 10, -5 / 6]))
    // Not linear(roll(PLANE, (-7, 5), (0, 1)), p)
    CHECK1(offsetInTexels, vec2(0.015, 0.221), -0.26191518);

    // Not linear(BYTES / 255, p)
    // Not linear(BYTES, p) * f32(1 / 255)
    CHECK1(wholeNumbers, vec2(0.891, 0.921), 0.35573012);

    // Not linear(BYTES, p, 'border') / 255
    // Not linear(BYTES / 255, p, 'clamp')
    CHECK1(border, vec2(-0.036, 0.996), 0.013233571);

    CHECK1(borderAlpha, vec2(2.0, 2.0), 0.0);

    // Not linear(PLANE, p % 1)
    CHECK1(repeatsIndices, vec2(6.325, 1.99), -0.3734102);

    // Not linear(PLANE, 2 - p, 'clamp')
    CHECK1(mirrorsIndices, vec2(1.374, 1.471), 0.9634305);

    // Not filtered(wrapped(PLANE), p + f32([1, 2]))
    // Not linear(PLANE, p / f32([10, 6]), 'clamp', (1, 2))
    CHECK1(rectangleClamps, vec2(1.643, 5.782), -0.32611006);

    // Not linear(PLANE, p[:2] * (1 / p[2]))
    CHECK1(projection, vec3(0.054, 0.904, 1.745), 0.8295485);

    // Not nearest(SLICES[..., int(clip(rint(p[2]), 0, 5))], p[:2])
    CHECK1(arrayLayer, vec3(0.1, 0.4, 2.5), -0.8273772);
    CHECK1(arrayLayer, vec3(0.1, 0.4, 0.49999997), 0.35779634);
    CHECK1(arrayLayer, vec3(0.1, 0.4, -3.0), -0.6705098);
    CHECK1(arrayLayer, vec3(0.1, 0.4, 9.0), 0.59121144);

    // Not p[2] <= linear(BYTES / 255, p[:2])
    // Not linear(f32(p[2] <= BYTES), p[:2])
    CHECK1(comparison, vec3(0.052, 0.248, 0.056), 0.99976);

    // Not 0
    CHECK1(referenceIsClamped, vec3(0.05, 0.1, 2.0), 0.9);

    // Not linear(f32(1 <= PLANE), p[:2])
    CHECK1(floatReferenceIsNot, vec3(0.866, 0.899, 1.251), 0.89400005);

    // Not cube_nearest(p, (0, 1, 2))
    CHECK1(cubeTies, vec3(1.0, -1.0, 1.0), -0.45329025);
    CHECK1(cubeTies, vec3(1.0, 0.3, -1.0), -0.1934054);
    CHECK1(cubeTies, vec3(0.3, 1.0, 1.0), 1.5964999);
    CHECK1(cubeTies, vec3(-1.0, 1.0, 0.3), -0.04854297);

    // Not cube(double(p))
    // Not cube(p * (1 / abs(p[1])))
    CHECK1(cubeFace, vec3(-0.96, -2.279, 0.831), 0.8314413);

    // Not cube(p, seamless=False)
    CHECK1(cubeEdge, vec3(1.0, 0.9, 0.2), -0.30800614);
    CHECK1(cubeEdge, vec3(-1.0, 0.1, 0.9), 0.8207396);
    CHECK1(cubeEdge, vec3(0.3, -1.0, -0.8), 1.4405047);
    CHECK1(cubeEdge, vec3(0.9, -0.4, -1.0), 0.55751085);

    // Not cube(p, seamless=False)
    CHECK1(cubeCorner, vec3(1.0, 0.9, 0.8), 1.1050564);
    CHECK1(cubeCorner, vec3(-0.9, -1.0, 0.95), 0.36712188);
    CHECK1(cubeCorner, vec3(-0.8, 0.85, -1.0), 0.36233622);

    // Not gather(PLANE, p + f32(1 / 5120))
    CHECK1(gathers, vec2(0.3499, 0.25), vec4(0.0817339, 1.9636248, 1.8521899, -0.9181333));
    CHECK1(gathers, vec2(0.0, 0.0), vec4(0.42391434, 0.79666114, -0.114317425, 1.4511832));

    // Not trilinear(PLANE, p[:2], log2(max(p[2:] * f32([10, 6]))))
    CHECK1(levelOfDetail, vec4(0.3, 0.6, 0.2, 0.33333334), 0.4780907);

    CHECK1(biased, vec3(0.0, 0.0, 0.25), 0.5992109);

    CHECK1(cubeGradients, vec3(0.0, 0.0, 2.0), 0.83657384);
    CHECK1(cubeGradients, vec3(2.0, 0.0, 3.0), 0.5465517);
    CHECK1(cubeGradients, vec3(1.0, 0.0, -2.0), 0.64161396);

    CHECK1(whichFilter, vec3(0.32, 0.61, 0.0), 0.47794864);
    CHECK1(whichFilter, vec3(0.32, 0.61, 0.001), 0.3790992);

    // Not linear(level(PLANE, int(rint(p[2]))), p[:2])
    CHECK1(nearestLevel, vec3(0.32, 0.61, 0.5), 0.3790992);
    CHECK1(nearestLevel, vec3(0.32, 0.61, 1.5), 0.43736893);
    CHECK1(nearestLevel, vec3(0.32, 0.61, 1.501), 0.5353109);

    // Not trilinear(PLANE, p[:2], p[2], mix)
    // Not trilinear(PLANE, p[:2], p[2], coarse)
    CHECK1(linearLevels, vec3(0.965, 0.21, 1.218), 0.476698);

    CHECK1(floatMipmaps, vec3(4.0, 2.0, 1.0), 0.95652884);
    CHECK1(floatMipmaps, vec3(1.0, 0.0, 2.0), 0.35055518);
    CHECK1(floatMipmaps, vec3(0.0, 0.0, 3.0), 0.4579713);

    // Not rint(level(BYTES, 1))[int(p[0]), int(p[1])] / 255
    // Not floor(level(BYTES, 1) + 0.5)[int(p[0]), int(p[1])] / 255
    CHECK1(byteMipmaps, vec2(0.0, 0.0), 0.44705883);
    CHECK1(byteMipmaps, vec2(1.0, 0.0), 0.0);
    CHECK1(byteMipmaps, vec2(2.0, 0.0), 0.5058824);
    CHECK1(byteMipmaps, vec2(3.0, 0.0), 0.24313726);
    CHECK1(byteMipmaps, vec2(4.0, 0.0), 0.45882353);

    CHECK1(volumeMipmaps, vec4(1.0, 0.0, 2.0, 1.0), 0.108909935);
    CHECK1(volumeMipmaps, vec4(0.0, 0.0, 0.0, 2.0), 0.472954);

    CHECK1(integerMipmaps, vec2(3.0, 1.0), 110.0);

    return true;
}
