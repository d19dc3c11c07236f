"""The row "Interpolation", in exact fractions."""

from fractions import Fraction
from typing import Any

import numpy as np
from common import NOTICE, f32
from formulas import adjugate

# x, y, w and the value. No vertex lies on the grid of 1/256 pixels.
VERTICES = f32([[-1.37, -1.51, 1.1, 0.3], [9.3, -2.9, 2.3, 17.7], [-0.93, 2.71, 0.7, -5.9]])
SIZE = 4

SHADERS = f"""\
# "Rasterisation": interpolation, with and without perspective. {NOTICE}

[require]
GLSL >= 4.60

[vertex shader]
in vec4 vertex;
out float curved;
noperspective out float straight;

void main() {{
    gl_Position = vec4(vertex.xy, 0, vertex.z);
    curved = straight = vertex.w;
}}

[fragment shader]
in float curved;
noperspective in float straight;
out vec4 colour;

void main() {{ colour = vec4(curved, straight, 0, 0); }}

[vertex data]
vertex/float/4
"""
COMMANDS = f"""
[test]
texture rgbw 0 ({SIZE}, {SIZE}) GL_RGBA32F
fb tex 2d 0
tolerance 0 0 0 0
draw arrays GL_TRIANGLES 0 3
"""


def probe(x: int, y: int) -> str:
    exact: Any = np.array([[Fraction(float(number)) for number in vertex] for vertex in VERTICES])
    centre = np.array([Fraction(2 * n + 1, SIZE) - 1 for n in (x, y)] + [1])
    # The vertices' weights in clip space, and so on the screen, up to a common factor.
    weights = centre @ adjugate(exact[:, :3])
    curved, straight = (f32(float(w @ exact[:, 3] / sum(w))) for w in (weights, weights * exact[:, 2]))
    return f"probe rgba {x} {y} {curved!s} {straight!s} 0 0\n"


def files() -> dict[str, str]:
    data = "".join(" ".join(map(str, vertex)) + "\n" for vertex in VERTICES)
    probes = "".join(probe(x, y) for x, y in np.ndindex(SIZE, SIZE) if (x + y) % 2)
    return {"rasterisation_interpolation.shader_test": SHADERS + data + COMMANDS + probes}
