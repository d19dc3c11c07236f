"""The table "Built-in functions", in numpy. Each row has rivals: other plausible formulas."""

import random
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from common import NOTICE, check, f32, telling
from numpy.typing import NDArray

Array = NDArray[Any]


def total(terms: Any) -> Any:
    return reduce(np.add, terms)


def dot(x: Array, y: Array) -> Any:
    return total(x * y)


def backwards(x: Array, y: Array) -> Any:
    return total((x * y)[::-1])


def product(left: Array, right: Array, dot: Callable[[Array, Array], Any]) -> Array:
    return np.array([[dot(row, column) for row in left.T] for column in right])


def cofactor(m: Array, column: int, row: int) -> Any:
    return (-1) ** (column + row) * determinant(np.delete(np.delete(m, column, 0), row, 1))


def determinant(m: Array) -> Any:
    if len(m) == 1:
        return m[0, 0]
    return dot(m[0], np.array([cofactor(m, 0, row) for row in range(len(m))]))


def adjugate(m: Array) -> Array:
    return np.array([[cofactor(m, row, column) for row in range(len(m))] for column in range(len(m))])


def fields(word: np.uint32, kind: type) -> Array:
    return np.array([word], "<u4").view(np.dtype(kind).newbyteorder("<")).astype(f32)


NAMES = vars(np) | globals() | {"yzx": [1, 2, 0], "zxy": [2, 0, 1]}
SHAPES = {"float": (), "vec2": (2,), "vec3": (3,), "vec4": (4,), "mat2": (2, 2), "mat3": (3, 3), "mat4": (4, 4)}


class Row(NamedTuple):
    function: str
    parameters: str
    formula: str
    rivals: list[str]
    has_double: bool = True
    # Whether the formula in double precision, rounded at the end, is a rival too.
    rounds_often: bool = True


T = "(t := clip((x - a) / (b - a), 0, 1))"
ROWS = [
    Row("mod", "float x, float y", "x - y * floor(x / y)", ["y * (x / y - floor(x / y))", "remainder(x, y)"]),
    Row("mix", "float x, float y, float a", "x * (1 - a) + y * a", ["x + (y - x) * a", "x - x * a + y * a"]),
    Row("smoothstep", "float a, float b, float x", f"{T} * t * (3 - 2 * t) if a < b else nan", [
        f"{T} * (t * (3 - 2 * t))", f"3 * {T} * t - 2 * t * t * t",
        "(t := (x - a) * (1 / (b - a))) * t * (3 - 2 * t)"]),
    Row("radians", "float x", "x * f32(pi / 180)", ["x * pi / 180", "x / 180 * pi", "float(x) * pi / 180"], False, False),
    Row("degrees", "float x", "x * f32(180 / pi)", ["x * 180 / pi", "x / pi * 180", "float(x) * 180 / pi"], False, False),
    Row("inversesqrt", "float x", "1 / sqrt(x)", ["sqrt(1 / x)", "sqrt(x) / x"]),
    Row("pow", "float x, float y", "f32(exp(float(y) * log(float(x))))", [
        "exp2(float(y * f32(log2(float(x)))))", "exp(float(y * f32(log(float(x)))))"], False, False),
    Row("dot", "vec4 x, vec4 y", "dot(x, y)", ["backwards(x, y)", "dot(x[:2], y[:2]) + dot(x[2:], y[2:])"]),
    Row("length", "vec3 x", "sqrt(dot(x, x))", ["sqrt(backwards(x, x))"]),
    Row("distance", "vec3 p, vec3 q", "sqrt(dot(p - q, p - q))", ["sqrt(backwards(p - q, p - q))"]),
    Row("normalize", "vec3 x", "x / sqrt(dot(x, x))", ["x * (1 / sqrt(dot(x, x)))"]),
    Row("cross", "vec3 x, vec3 y", "x[yzx] * y[zxy] - y[yzx] * x[zxy]", [
        "double(x[yzx]) * y[zxy] - y[yzx] * x[zxy]", "x[yzx] * y[zxy] - double(y[yzx]) * x[zxy]"], False),
    Row("reflect", "vec3 I, vec3 N", "I - 2 * dot(N, I) * N", ["I - dot(N, I) * N - dot(N, I) * N"]),
    Row("refract", "vec3 I, vec3 N, float eta",
        "eta * I - (eta * (d := dot(N, I)) + sqrt(1 - eta * eta * (1 - d * d))) * N", [
        "eta * I - (eta * (d := dot(N, I)) + sqrt(1 - eta * (eta * (1 - d * d)))) * N",
        "eta * (I - (d := dot(N, I)) * N) - sqrt(1 - eta * eta * (1 - d * d)) * N"]),
    Row("TIMES", "mat4 m, vec4 v", "product(m, [v], dot)[0]", ["product(m, [v], backwards)[0]"], False),
    Row("TIMES", "vec3 v, mat3 m", "product(m.T, [v], dot)[0]", ["product(m.T, [v], backwards)[0]"], False),
    Row("TIMES", "mat3 a, mat3 b", "product(a, b, dot)", ["product(a, b, backwards)"], False),
    Row("determinant", "mat3 m", "determinant(m)", ["determinant(m.T)", "-determinant(m[::-1])"]),
    Row("determinant", "mat4 m", "determinant(m)", ["determinant(m.T)", "determinant(m[::-1])"], False),
    Row("inverse", "mat2 m", "adjugate(m) / determinant(m)", ["adjugate(m) * (1 / determinant(m))"], False),
    Row("inverse", "mat3 m", "adjugate(m) / determinant(m)", ["adjugate(m) * (1 / determinant(m))"], False),
    Row("inverse", "mat4 m", "adjugate(m) / determinant(m)", [
        "adjugate(m) * (1 / determinant(m))", "adjugate(m.T).T / determinant(m)"], False),
    *(
        Row(f"unpack{name}", "uint w", f"maximum(fields(w, {kind}) / {largest}, -1)",
            [f"fields(w, {kind}) * f32(1 / {largest})"], False, False)
        for name, kind, largest in [
            ("Unorm4x8", "uint8", 255), ("Snorm4x8", "int8", 127),
            ("Unorm2x16", "uint16", 65535), ("Snorm2x16", "int16", 32767)]
    ),
]

HEADER = f"""\
// "Built-in functions": the order of rounding. {NOTICE}
// Each input gives other bits under each formula that its comment lists.
#version 460
#include "check.glsl"

#define TIMES(a, b) ((a) * (b))
"""


def test(row: Row) -> str:
    kinds, names = zip(*(parameter.split() for parameter in row.parameters.split(", ")))
    chance = random.Random(row.function + row.parameters)

    def function(formula: str) -> Callable[..., Any]:
        compiled: Callable[..., Any] = eval(f"lambda {', '.join(names)}: {formula}", NAMES)
        return compiled

    def argument(kind: str, scalar: type) -> Any:
        if kind == "uint":
            return np.uint32(chance.getrandbits(32))
        steps = 10 if SHAPES[kind] else 100
        numbers = [chance.randint(-4 * steps, 4 * steps) / steps for _ in np.ndindex(SHAPES[kind])]
        return np.array(numbers, scalar).reshape(SHAPES[kind])[()]

    model, rivals = function(row.formula), [function(rival) for rival in row.rivals]
    wide = [lambda *arguments: model(*map(np.float64, arguments))] * row.rounds_often
    name = "product" if row.function == "TIMES" else row.function
    text = f"\nvoid test_{name}{f'_of_{kinds[0]}' * ('mat' in row.parameters)}() {{\n"
    text += "".join(f"    // Not {rival}\n" for rival in row.rivals + ["rounded only once"] * row.rounds_often)
    for scalar, others in [(f32, rivals + wide)] + [(np.float64, rivals)] * row.has_double:
        arguments = telling(lambda: [argument(kind, scalar) for kind in kinds], model, others)
        text += check(row.function, arguments, model(*arguments))
    return text + "}\n"


def files() -> dict[str, str]:
    return {"builtins_rounding.glsl": HEADER + "".join(map(test, ROWS))}
