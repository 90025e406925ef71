"""Reads the uncompressed float EXR files that Blender is set to write. OpenCV cannot read their layers."""

import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

CHANNEL_RECORD_BYTES = 16
FLOAT = 2


def read_passes(path: Path) -> dict[str, NDArray[np.float32]]:
    """Channels by pass and letter, such as `Combined.R` and `Depth.Z`."""
    data = path.read_bytes()
    header = {}
    position = 8
    while data[position]:
        name_end = data.index(0, position)
        type_end = data.index(0, name_end + 1)
        (size,) = struct.unpack_from("<i", data, type_end + 1)
        header[data[position:name_end]] = data[type_end + 5 : type_end + 5 + size]
        position = type_end + 5 + size
    left, top, right, bottom = struct.unpack("<4i", header[b"dataWindow"])
    width, height = right - left + 1, bottom - top + 1
    names = _channel_names(header[b"channels"])
    row = np.dtype([("y", "<i4"), ("size", "<i4"), ("pixels", "<f4", (len(names), width))])
    row_offsets_bytes = 8 * height
    pixels = np.frombuffer(data, row, height, position + 1 + row_offsets_bytes)["pixels"]
    return {name: pixels[:, index] for index, name in enumerate(names)}


def _channel_names(records: bytes) -> list[str]:
    names = []
    while records[0]:
        name, _, records = records.partition(b"\0")
        if records[0] != FLOAT:
            raise ValueError(f"EXR channel {name.decode()} is not 32-bit float")
        names.append(name.decode().partition(".")[2])
        records = records[CHANNEL_RECORD_BYTES:]
    return names
