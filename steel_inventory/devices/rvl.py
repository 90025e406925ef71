"""RVL depth compression (Wilson 2017), which compressedDepth offers from Jazzy on."""

import numpy as np

from steel_inventory.domain.arrays import Array, Depth
from steel_inventory.domain.errors import InputError
from steel_inventory.imaging.photos import MAX_PIXELS


def decode_rvl(payload: Array) -> Depth:
    """Columns and rows, then runs: a number of holes, a number of readings, and each reading's change."""
    try:
        words = np.frombuffer(payload.tobytes(), "<u4")
        columns, rows = int(words[0]), int(words[1])
        if not 0 < columns * rows <= MAX_PIXELS:
            raise ValueError(f"size {columns}x{rows}")
        numbers = _numbers(words[2:])
        valid, is_change = np.zeros(columns * rows, bool), np.zeros(len(numbers), bool)
        pixel = at = 0
        while pixel < len(valid):
            holes, readings = int(numbers[at]), int(numbers[at + 1])
            valid[pixel + holes : pixel + holes + readings] = True
            is_change[at + 2 : at + 2 + readings] = True
            pixel, at = pixel + holes + readings, at + 2 + readings
        if pixel > len(valid):
            raise ValueError("it holds more pixels than its size")
        zigzag = numbers[is_change]
        depth = np.zeros(len(valid), np.uint16)
        depth[valid] = np.cumsum((zigzag >> 1) ^ -(zigzag & 1))
    except (ValueError, IndexError) as error:
        raise InputError(f"the RVL depth image is damaged ({error})") from error
    return depth.reshape(rows, columns)


def _numbers(words: Array) -> Array:
    """Each nibble holds three bits of a number, lowest first, and a fourth that says whether more follow."""
    nibbles = ((words[:, None] >> np.arange(28, -1, -4, dtype=np.uint32)) & 15).ravel().astype(np.int64)
    ends = np.flatnonzero(nibbles < 8)
    starts = np.r_[0, ends[:-1] + 1]
    place = np.arange(ends[-1] + 1) - np.repeat(starts, ends - starts + 1)
    return np.add.reduceat((nibbles[: len(place)] & 7) << (3 * place), starts)
