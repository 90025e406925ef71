"""The layout of the counter network's input and output, shared by training and inference."""

import numpy as np

from steel_inventory.domain.arrays import Array, Color

# A bar's gauge is the geometric mean of its size and its narrow side: for a round bar, the diameter.
# Photos are scaled by it, so that a flat bar is neither too thin to see nor too long to take in.
GAUGE_PX = 24.0
SEEN_GAUGE_PX = (9.0, 64.0)  # gauges at which the network can still tell how large a bar is
STRIDE = 4
SIDE_MULTIPLE = 16
MAX_WORKING_PIXELS = 12e6  # about 1 GB in the network
_FAIR_GAUGE_PX = 16.0

# Output channels, for each cell of STRIDE x STRIDE pixels.
CENTRED = 0  # logit that a bar is centred here
OFFSET = slice(1, 3)  # from the cell's middle to that centre, in cells
LOG_GAUGE = 3  # ln(gauge / GAUGE_PX)
LOG_SLENDERNESS = 4  # ln(size / gauge)
SHAPE = slice(5, None)  # one logit for each of SHAPES


def smallest_gauge_px(photo_pixels: int) -> float:
    """Of the bars that the network still sees fairly, in a photo that it cannot afford to enlarge."""
    return float(_FAIR_GAUGE_PX * np.sqrt(photo_pixels / MAX_WORKING_PIXELS))


def to_input(color: Color) -> Array:
    return np.ascontiguousarray(color.transpose(2, 0, 1), np.float32) / np.float32(127.5) - np.float32(1)
