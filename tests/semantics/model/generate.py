"""Writes the tests whose expected values need a model. It needs numpy 2 and Pillow, not glslrun."""

import formulas
import interpolation
import numpy as np
import textures
from common import FOLDER
from images import png

FIXED = {
    "data/ramp.bin": np.arange(8, dtype="<f4").tobytes(),
    "snapshots/output.frag@bytes.png": png([[[0, 2, 4, 126], [0, 0, 255, 255], [128, 0, 0, 255], [0, 0, 0, 0]]]),
    "snapshots/invocations_indexed.frag@twice.png": png([[[1, 2, 0, 255]]]),
}

if __name__ == "__main__":
    with np.errstate(all="ignore"):
        files = FIXED | formulas.files() | textures.files() | interpolation.files()
    for name, content in files.items():
        (FOLDER / name).write_bytes(content.encode() if isinstance(content, str) else content)
