"""The layout of the counter network's input and output, shared by training and inference."""

import numpy as np

from steel_inventory.arrays import Array, Color

BAR_PX = 24.0  # the size that photos are scaled to before the bars are counted
SEEN_BAR_PX = (9.0, 64.0)  # sizes at which the network can still tell how large a bar is
STRIDE = 4
SIDE_MULTIPLE = 16

# Output channels, for each cell of STRIDE x STRIDE pixels.
CENTRED = 0  # logit that a bar is centred here
OFFSET = slice(1, 3)  # from the cell's middle to that centre, in cells
LOG_SIZE = 3  # ln(size / BAR_PX)
SHAPE = slice(4, None)  # one logit for each of SHAPES


def to_input(color: Color) -> Array:
    return np.ascontiguousarray(color.transpose(2, 0, 1), np.float32) / np.float32(127.5) - np.float32(1)
