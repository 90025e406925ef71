"""The layout of the counter network's input and output, shared by training and inference."""

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.bars import SHAPES

# A bar's width is the geometric mean of its size and its narrow side: for a round bar, the diameter.
# Photos are scaled by it, so that a flat bar is neither too thin to see nor too long to take in.
BAR_WIDTH_PX = 24.0
SEEN_WIDTH_PX = (3.6, 54.0)  # widths at which the network can still tell how wide a bar is
STRIDE = 4
SIDE_MULTIPLE = 16

# Output channels, for each cell of STRIDE x STRIDE pixels.
CENTRED = 0  # logit that a bar is centred here
OFFSET = slice(1, 3)  # from the cell's middle to that centre, in cells
LOG_WIDTH = 3  # ln(width / BAR_WIDTH_PX)
LOG_SLENDERNESS = 4  # ln(size / width)
SHAPE = slice(5, 5 + len(SHAPES))  # one logit for each of SHAPES
# Networks of format 1 end here.
ON_AN_END = SHAPE.stop  # logit that the cell shows a bar's end, however small or blurred
COVERED = ON_AN_END + 1  # logit that a tag or a hand hides an end here
CHANNELS = COVERED + 1


def to_input(color: Color) -> Array:
    planes = np.divide(cv2.split(color), np.float32(127.5), dtype=np.float32)
    return np.subtract(planes, np.float32(1), out=planes)
