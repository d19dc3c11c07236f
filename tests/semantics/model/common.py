"""What the models share: GLSL literals, and the search for inputs that tell choices apart."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

FOLDER = Path(__file__).resolve().parent.parent
NOTICE = "Written by model/generate.py."
# It converts arrays too, which numpy's annotations leave out.
f32: Any = np.float32


def glsl(value: Any) -> str:
    """A constant with exactly the bits of `value`. A matrix is an array of columns."""
    value = np.asarray(value)
    if value.dtype == np.uint32:
        return f"{int(value):#010x}u"
    is_double = value.dtype == np.float64
    if value.ndim == 0:
        return str(value[()]) + ("lf" if is_double else "")
    kind = "d" * is_double + ["vec", "mat"][value.ndim - 1] + str(len(value))
    return f"{kind}({', '.join(map(glsl, value.flat))})"


def check(function: str, arguments: Sequence[Any], expected: Any) -> str:
    start = f"    CHECK{len(arguments)}({function}, {', '.join(map(glsl, arguments))},"
    end = f"{glsl(expected)});\n"
    return start + (" " if len(start + end) < 100 else "\n        ") + end


def telling(
    draw: Callable[[], list[Any]], model: Callable[..., Any], rivals: Sequence[Callable[..., Any]]
) -> list[Any]:
    """Arguments for which the model is finite, and every rival gives something else."""
    for _ in range(100_000):
        arguments = draw()
        expected = np.asarray(model(*arguments))
        others = (np.asarray(rival(*arguments)).astype(expected.dtype) for rival in rivals)
        if np.isfinite(expected).all() and all((other != expected).any() for other in others):
            return arguments
    raise ValueError("no input tells the model from its rivals")
