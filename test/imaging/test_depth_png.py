import io

import numpy as np
import pytest
from PIL import Image

from steel_inventory.imaging.encoding import depth_from_png, depth_png


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (7, 1), (270, 481)])
def test_opencv_and_pillow_read_every_value_back(shape):
    depth = np.random.default_rng(0).integers(0, 1 << 16, shape[::-1], np.uint16).T
    content = depth_png(depth)
    assert np.array_equal(depth_from_png(content), depth)
    assert np.array_equal(np.asarray(Image.open(io.BytesIO(content))), depth)
