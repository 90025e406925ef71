"""Telling a JPEG that lacks only its end marker from one that has lost pixels.

A decoder that meets the end marker early fills the rest with grey and says nothing, so adding one is no test.
"""

import re
from dataclasses import dataclass
from io import BytesIO

from PIL import Image

_END = b"\xff\xd9"
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")  # not a stuffed byte, nor a restart within a scan
_SCAN, _BASELINE_FRAMES = 0xDA, (0xC0, 0xC1)
_FRAMES = (*_BASELINE_FRAMES, 0xC2, 0xC9, 0xCA)
# The decoder reads a little ahead of what it needs. No pixel of a whole picture depends on these bytes.
_FILLERS = (b"\x00" * 32, b"\xaa" * 32)
_UNWRITTEN = bytes(256)  # a file that was being written at a power cut may end in zeros


@dataclass
class _Layout:
    end: int | None = None  # of the last scan, where the end marker is
    is_baseline: bool = False
    scans: int = 0
    coefficients_lacking: int = 1  # until the frame's header says how many there are


def whole_jpeg(data: bytes) -> BytesIO:
    """The JPEG in a form to decode. If pixels are lost, this or the decoding raises OSError."""
    layout = _layout(data)
    is_one_pass = layout.is_baseline and layout.scans == 1
    # A one-pass picture needs no end marker, and without one the decoder reports that data ran out.
    ending = b"" if is_one_pass else _END
    if layout.end is not None:
        return BytesIO(data[: layout.end] + _FILLERS[0] + ending if is_one_pass else data)
    if data.endswith(_UNWRITTEN):
        data = data.rstrip(b"\x00")
    filled = [data.removesuffix(b"\xff") + filler + ending for filler in _FILLERS]
    if layout.coefficients_lacking > 0 or _pixels(filled[0]) != _pixels(filled[1]):
        raise OSError("the picture's last part is missing")
    return BytesIO(filled[0])


def _pixels(data: bytes) -> bytes:
    with Image.open(BytesIO(data), formats=["JPEG"]) as image:
        return image.tobytes()


def _layout(data: bytes) -> _Layout:
    layout, position = _Layout(), 2
    while marker := _MARKER.search(data, position):
        if marker[0] == _END:
            layout.end = marker.start()
            break
        kind, start = marker[0][1], marker.end()
        position = start + int.from_bytes(data[start : start + 2], "big")
        header = data[start + 2 : position]
        if len(header) < 6 or position > len(data):
            continue
        if kind in _FRAMES:
            layout.is_baseline, layout.coefficients_lacking = kind in _BASELINE_FRAMES, 64 * header[5]
        elif kind == _SCAN:
            layout.scans += 1
            first, last, bits = (0, 63, 0) if layout.is_baseline else header[-3:]
            if not bits & 0x0F:  # it brings these coefficients' lowest bit
                layout.coefficients_lacking -= header[0] * (last - first + 1)
    return layout
