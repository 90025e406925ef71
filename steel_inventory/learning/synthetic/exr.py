"""The passes in the multilayer EXR files that Blender writes."""

from pathlib import Path

import numpy as np
import OpenEXR  # type: ignore[import-not-found]
from numpy.typing import NDArray


def read_passes(path: Path) -> dict[str, NDArray[np.float32]]:
    """Channels by pass and letter, such as `Combined.R` and `Depth.Z`, without their view layer's name."""
    with OpenEXR.File(str(path), separate_channels=True) as file:
        return {name.partition(".")[2]: channel.pixels for name, channel in file.channels().items()}
