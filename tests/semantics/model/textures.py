"""The tables "Textures" and "Levels", for the red channel. Texels are indexed [x, y, z]."""

import random
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from common import NOTICE, check, f32, telling
from images import grey_exr, png
from numpy.typing import NDArray

Array = NDArray[Any]
Fetch = Callable[[tuple[int, ...]], Any]


def noise(seed: str, *shape: int) -> Array:
    chance = random.Random(seed)
    return np.array([chance.random() for _ in np.ndindex(shape)]).reshape(shape)


PLANE = (noise("plane", 10, 6) * 3 - 1).astype(f32)
BYTES = np.floor(noise("bytes", 10, 6) * 256).astype(f32)
BYTES[0, 0] = 255
# Their means are ties, of which the first goes down and the second to an odd number.
BYTES[2:6, :2] = [[0], [1], [128], [129]]
SLICES = (noise("slices", 4, 4, 6) * 3 - 1).astype(f32)
# A cube's faces have their top row first.
FACES = SLICES[:, ::-1]


def blend(a: Any, b: Any, w: Any) -> Any:
    return a + (b - a) * w


def mix(a: Any, b: Any, w: Any) -> Any:
    return a * (1 - w) + b * w


def coarse(a: Any, b: Any, w: Any) -> Any:
    return blend(a, b, np.rint(w * 256) / 256)


def wrapped(texels: Array, mode: str = "repeat") -> Fetch:
    def fetch(at: tuple[int, ...]) -> Any:
        index, size = np.array(at), np.array(texels.shape)
        inside = {
            "repeat": index % size,
            "mirror": np.minimum(index % (2 * size), (-1 - index) % (2 * size)),
        }.get(mode, np.clip(index, 0, size - 1))
        return f32(0) if mode == "border" and (inside != index).any() else texels[tuple(inside)]

    return fetch


def filtered(fetch: Fetch, u: Array, blend: Any = blend, x_first: bool = True) -> Any:
    first = np.floor(u - 0.5)
    corners = [fetch(tuple(int(n) for n in first + step)) for step in np.ndindex((2,) * len(u))]
    values, weights = np.array(corners).reshape((2,) * len(u)), u - 0.5 - first
    if not x_first:
        values, weights = values.T, weights[::-1]
    for weight in weights:
        values = blend(values[0], values[1], weight)
    return values


def linear(texels: Array, p: Array, mode: str = "repeat", offset: Any = 0, **how: Any) -> Any:
    return filtered(wrapped(texels, mode), p * f32(texels.shape) + f32(offset), **how)


def nearest(texels: Array, p: Array, offset: Any = 0) -> Any:
    return wrapped(texels)(tuple(np.floor(p * f32(texels.shape) + f32(offset)).astype(int)))


def gather(texels: Array, p: Array) -> Array:
    x, y = np.floor(p * f32(texels.shape) - 0.5).astype(int)
    return np.array([wrapped(texels)(at) for at in [(x, y + 1), (x + 1, y + 1), (x + 1, y), (x, y)]])


def level(texels: Array, number: int) -> Array:
    for _ in range(number):
        for axis, size in enumerate(texels.shape):
            pairs = [np.take(texels, range(start, size // 2 * 2, 2), axis) for start in (0, 1)]
            texels = (np.float64(pairs[0]) + pairs[1]) / 2 if size > 1 else texels
        texels = f32(texels)
    return texels


def trilinear(texels: Array, p: Array, lod: Any, between: Any = blend) -> Any:
    lod = f32(lod)
    below, above = (linear(level(texels, int(n)), p) for n in (np.floor(lod), np.ceil(lod)))
    return between(below, above, lod - np.floor(lod))


# The directions of each face's s, t and major axis, as OpenGL defines them.
AXES = f32([
    [[0, 0, -1], [0, -1, 0], [1, 0, 0]], [[0, 0, 1], [0, -1, 0], [-1, 0, 0]],
    [[1, 0, 0], [0, 0, 1], [0, 1, 0]], [[1, 0, 0], [0, 0, -1], [0, -1, 0]],
    [[1, 0, 0], [0, -1, 0], [0, 0, 1]], [[-1, 0, 0], [0, -1, 0], [0, 0, -1]],
])


def project(direction: Array, preference: Sequence[int] = (2, 1, 0)) -> tuple[int, Array]:
    axis = max(preference, key=lambda axis: abs(direction[axis]))
    face = 2 * axis + int(direction[axis] < 0)
    s, t, major = AXES[face] @ direction
    return face, (np.array([s, t]) / major + 1) * 0.5


def cube(direction: Array, seamless: bool = True, number: int = 0, **how: Any) -> Any:
    faces = np.stack([level(FACES[..., face], number) for face in range(6)], -1)
    (face, p), size = project(direction), len(faces)

    def fetch(at: tuple[int, ...]) -> Any:
        x, y = np.clip(at, 0, size - 1)
        if x != at[0] and y != at[1]:
            return (fetch((x, y)) + fetch((at[0], y)) + fetch((x, at[1]))) / 3
        other, q = project(np.append((np.array(at) + 0.5) / size * 2 - 1, 1) @ AXES[face])
        return faces[(*np.floor(q * size).astype(int), other)]

    return filtered(fetch if seamless else wrapped(faces[..., face], "clamp"), p * size, **how)


def cube_nearest(direction: Array, preference: Sequence[int] = (2, 1, 0)) -> Any:
    face, p = project(direction, preference)
    return FACES[(*np.minimum(p * 4, 3).astype(int), face)]


# Name: type, file, settings.
SAMPLERS = {
    "plane": ("sampler2D", "plane.exr", "mipmap:linear"),
    "blocky": ("sampler2D", "plane.exr", "filter:nearest"),
    "mirrored": ("sampler2D", "plane.exr", "wrap:mirror"),
    "stepped": ("sampler2D", "plane.exr", "mag:nearest,mipmap:nearest"),
    "rectangle": ("sampler2DRect", "plane.exr", "wrap:repeat"),
    "floatShadow": ("sampler2DShadow", "plane.exr", "compare:lequal"),
    "bytes": ("sampler2D", "bytes.png", "mipmap:linear"),
    "bordered": ("sampler2D", "bytes.png", "wrap:border"),
    "integers": ("usampler2D", "bytes.png", "mipmap:nearest"),
    "shadow": ("sampler2DShadow", "bytes.png", "compare:lequal"),
    "volume": ("sampler3D", "slices.exr", "mipmap:linear"),
    "layers": ("sampler2DArray", "slices.exr", "filter:nearest"),
    "box": ("samplerCube", "slices.exr", "mipmap:nearest"),
    "blockyBox": ("samplerCube", "slices.exr", "filter:nearest"),
}


class Row(NamedTuple):
    """`lookup` is GLSL, and `formula` and `rivals` are Python. All are functions of `p`."""

    name: str
    lookup: str
    formula: str
    rivals: list[str]
    # The points to try, or the range of each component to search in.
    points: list[tuple[float, ...]] | None = None
    ranges: Sequence[tuple[float, float]] = [(0, 1)] * 2


UNIT = (0, 1)
ROWS = [
    Row("nearest", "texture(blocky, p).r", "nearest(PLANE, p)",
        ["PLANE[tuple(floor(double(p) * (10, 6)).astype(int) % (10, 6))]"], [(0.7, 0.5), (-0.1, -0.01)]),
    Row("integersAreNearest", "float(texture(integers, p).r)", "nearest(BYTES, p)", ["rint(linear(BYTES, p))"]),
    Row("linear", "texture(plane, p).r", "linear(PLANE, p)", [
        "linear(PLANE, p, blend=mix)", "linear(PLANE, p, blend=coarse)",
        "linear(PLANE, p, x_first=False)", "linear(PLANE, double(p))"]),
    Row("linearVolume", "texture(volume, p).r", "linear(SLICES, p)",
        ["linear(SLICES, p, x_first=False)", "linear(SLICES, p, blend=mix)"], ranges=[UNIT] * 3),
    Row("offsetInTexels", "textureOffset(plane, p, ivec2(7, -5)).r", "linear(PLANE, p, offset=(7, -5))",
        ["linear(PLANE, p + f32([7 / 10, -5 / 6]))", "linear(roll(PLANE, (-7, 5), (0, 1)), p)"]),
    Row("wholeNumbers", "texture(bytes, p).r", "linear(BYTES, p) / 255",
        ["linear(BYTES / 255, p)", "linear(BYTES, p) * f32(1 / 255)"]),
    Row("border", "texture(bordered, p).r", "linear(BYTES / 255, p, 'border')",
        ["linear(BYTES, p, 'border') / 255", "linear(BYTES / 255, p, 'clamp')"], ranges=[(-0.04, 0.04), UNIT]),
    Row("borderAlpha", "texture(bordered, p).a", "f32(0)", [], [(2, 2)]),
    Row("repeatsIndices", "texture(plane, p).r", "linear(PLANE, p)", ["linear(PLANE, p % 1)"], ranges=[(-9, 9)] * 2),
    Row("mirrorsIndices", "texture(mirrored, p).r", "linear(PLANE, p, 'mirror')",
        ["linear(PLANE, 2 - p, 'clamp')"], ranges=[(1, 2)] * 2),
    Row("rectangleClamps", "textureOffset(rectangle, p, ivec2(1, 2)).r",
        "filtered(wrapped(PLANE, 'clamp'), p + f32([1, 2]))",
        ["filtered(wrapped(PLANE), p + f32([1, 2]))", "linear(PLANE, p / f32([10, 6]), 'clamp', (1, 2))"],
        ranges=[(0, 8), (4, 6)]),
    Row("projection", "textureProj(plane, p).r", "linear(PLANE, p[:2] / p[2])",
        ["linear(PLANE, p[:2] * (1 / p[2]))"], ranges=[UNIT, UNIT, (1, 3)]),
    Row("arrayLayer", "texture(layers, p).r", "nearest(SLICES[..., int(clip(floor(p[2] + 0.5), 0, 5))], p[:2])",
        ["nearest(SLICES[..., int(clip(rint(p[2]), 0, 5))], p[:2])"],
        [(0.1, 0.4, z) for z in (2.5, 0.49999997, -3, 9)]),
    Row("comparison", "texture(shadow, p)", "linear(f32(p[2] <= BYTES / 255), p[:2])",
        ["p[2] <= linear(BYTES / 255, p[:2])", "linear(f32(p[2] <= BYTES), p[:2])"], ranges=[UNIT] * 3),
    Row("referenceIsClamped", "texture(shadow, p)", "linear(f32(255 <= BYTES), p[:2])", ["0"], [(0.05, 0.1, 2)]),
    Row("floatReferenceIsNot", "texture(floatShadow, p)", "linear(f32(p[2] <= PLANE), p[:2])",
        ["linear(f32(1 <= PLANE), p[:2])"], ranges=[UNIT, UNIT, (1, 2)]),
    Row("cubeTies", "texture(blockyBox, p).r", "cube_nearest(p)",
        ["cube_nearest(p, (0, 1, 2))"], [(1, -1, 1), (1, 0.3, -1), (0.3, 1, 1), (-1, 1, 0.3)]),
    Row("cubeFace", "texture(box, p).r", "cube(p)", ["cube(double(p))", "cube(p * (1 / abs(p[1])))"],
        ranges=[(-1, 1), (-3, -2), (-1, 1)]),
    Row("cubeEdge", "texture(box, p).r", "cube(p)", ["cube(p, seamless=False)"],
        [(1, 0.9, 0.2), (-1, 0.1, 0.9), (0.3, -1, -0.8), (0.9, -0.4, -1)]),
    Row("cubeCorner", "texture(box, p).r", "cube(p)", ["cube(p, seamless=False)"],
        [(1, 0.9, 0.8), (-0.9, -1, 0.95), (-0.8, 0.85, -1)]),
    Row("gathers", "textureGather(plane, p)", "gather(PLANE, p)", ["gather(PLANE, p + f32(1 / 5120))"],
        [(0.3499, 0.25), (0, 0)]),
    Row("levelOfDetail", "textureGrad(plane, p.xy, vec2(0.1, 0), p.zw).r",
        "trilinear(PLANE, p[:2], 0.5 * log2(sum((p[2:] * f32([10, 6])) ** 2)))",
        ["trilinear(PLANE, p[:2], log2(max(p[2:] * f32([10, 6]))))"], [(0.3, 0.6, 0.2, 1 / 3)]),
    Row("biased", "texture(plane, p.xy + floor(gl_FragCoord.xy) / vec2(5, 6), p.z).r",
        "trilinear(PLANE, p[:2], 1 + p[2])", [], [(0, 0, 0.25)]),
    Row("cubeGradients", "textureGrad(box, vec3(0.5, 0, 1), p, vec3(0)).r",
        "cube(f32([0.5, 0, 1]), number=int(ceil(log2(abs(p[0] - p[2] / 2) * 2) + 0.5) - 1))",
        [], [(0, 0, 2), (2, 0, 3), (1, 0, -2)]),
    Row("whichFilter", "textureLod(stepped, p.xy, p.z).r", "(linear if p[2] > 0 else nearest)(PLANE, p[:2])",
        [], [(0.32, 0.61, 0), (0.32, 0.61, 0.001)]),
    Row("nearestLevel", "textureLod(stepped, p.xy, p.z).r", "linear(level(PLANE, int(ceil(p[2] + 0.5) - 1)), p[:2])",
        ["linear(level(PLANE, int(rint(p[2]))), p[:2])"], [(0.32, 0.61, z) for z in (0.5, 1.5, 1.501)]),
    Row("linearLevels", "textureLod(plane, p.xy, p.z).r", "trilinear(PLANE, p[:2], p[2])",
        ["trilinear(PLANE, p[:2], p[2], mix)", "trilinear(PLANE, p[:2], p[2], coarse)"], ranges=[UNIT, UNIT, (1, 2)]),
    Row("floatMipmaps", "texelFetch(plane, ivec2(p), int(p.z)).r", "level(PLANE, int(p[2]))[int(p[0]), int(p[1])]",
        [], [(4, 2, 1), (1, 0, 2), (0, 0, 3)]),
    Row("byteMipmaps", "texelFetch(bytes, ivec2(p), 1).r",
        "rint(level(BYTES / 255, 1) * 255)[int(p[0]), int(p[1])] / 255",
        ["rint(level(BYTES, 1))[int(p[0]), int(p[1])] / 255", "floor(level(BYTES, 1) + 0.5)[int(p[0]), int(p[1])] / 255"],
        [(x, 0) for x in range(5)]),
    Row("volumeMipmaps", "texelFetch(volume, ivec3(p), int(p.w)).r", "level(SLICES, int(p[3]))[tuple(p[:3].astype(int))]",
        [], [(1, 0, 2, 1), (0, 0, 0, 2)]),
    Row("integerMipmaps", "float(texelFetch(integers, ivec2(p), 1).r)", "BYTES[tuple(2 * p.astype(int))]", [], [(3, 1)]),
]
NAMES = vars(np) | globals()


def source() -> str:
    flags = " ".join(f"--texture {name}=data/{file} --sampler {name}={settings}" for name, (_, file, settings) in SAMPLERS.items())
    text = f'// "Textures" and "Levels". {NOTICE}\n'
    text += "// Each lookup gives other bits under each model that its comment lists.\n//\n"
    text += f'// glslrun-snapshot all: eval {flags} -- passes()\n#version 460\n#include "check.glsl"\n\n'
    text += "".join(f"uniform {kind} {name};\n" for name, (kind, _, _) in SAMPLERS.items()) + "\n"
    body = ""
    for row in ROWS:
        chance = random.Random(row.name)
        model, *rivals = (eval(f"lambda p: {formula}", NAMES) for formula in [row.formula, *row.rivals])
        points = [f32(point) for point in row.points or []] or telling(
            lambda: [f32([round(chance.uniform(*ends), 3) for ends in row.ranges])], model, rivals
        )
        assert all(any(np.any(rival(p) != model(p)) for p in points) for rival in rivals), row.name
        result = "vec4" if np.ndim(model(points[0])) else "float"
        text += f"{result} {row.name}(vec{len(points[0])} p) {{ return {row.lookup}; }}\n"
        body += "".join(f"    // Not {rival}\n" for rival in row.rivals)
        body += "".join(check(row.name, [p], model(p)) for p in points) + "\n"
    return f"{text}\nbool passes() {{\n{body}    return true;\n}}\n"


def files() -> dict[str, str | bytes]:
    return {
        "textures.glsl": source(),
        "data/plane.exr": grey_exr(PLANE.T[::-1]),
        "data/bytes.png": png(BYTES.T[::-1]),
        "data/slices.exr": grey_exr(SLICES.T[:, ::-1].reshape(-1, 4)),
    }
