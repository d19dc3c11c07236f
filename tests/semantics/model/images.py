"""Image files. Arrays have their top row first."""

import io
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image


def png(pixels: Any) -> bytes:
    file = io.BytesIO()
    Image.fromarray(np.array(pixels, np.uint8)).save(file, "png")
    return file.getvalue()


def grey_exr(rows: NDArray[np.float32]) -> bytes:
    """Uncompressed scan lines of 32-bit floats, the same in red, green and blue."""
    height, width = rows.shape
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    channels = b"".join(name + struct.pack("<x4i", 2, 0, 1, 1) for name in [b"B", b"G", b"R"])
    attributes = [
        (b"channels", b"chlist", channels + b"\0"),
        (b"compression", b"compression", b"\0"),
        (b"dataWindow", b"box2i", window),
        (b"displayWindow", b"box2i", window),
        (b"lineOrder", b"lineOrder", b"\0"),
        (b"pixelAspectRatio", b"float", struct.pack("<f", 1)),
        (b"screenWindowCenter", b"v2f", bytes(8)),
        (b"screenWindowWidth", b"float", struct.pack("<f", 1)),
    ]
    header = struct.pack("<2i", 20000630, 2)
    header += b"".join(b"%b\0%b\0%b%b" % (n, t, struct.pack("<i", len(v)), v) for n, t, v in attributes) + b"\0"
    lines = [struct.pack("<2i", y, 12 * width) + row.astype("<f4").tobytes() * 3 for y, row in enumerate(rows)]
    offsets = [len(header) + 8 * height + y * len(lines[0]) for y in range(height)]
    return header + struct.pack(f"<{height}Q", *offsets) + b"".join(lines)
