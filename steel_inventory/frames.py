"""What a camera delivers."""

from dataclasses import dataclass, replace

import numpy as np

from steel_inventory.arrays import Color, Depth
from steel_inventory.errors import InputError
from steel_inventory.resizing import resize

_HALVED_FROM_PX = 1920


@dataclass(frozen=True)
class Intrinsics:
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = (0.0,) * 5  # plumb bob: k1, k2, p1, p2, k3


@dataclass(frozen=True, eq=False)
class Frame:
    color: Color
    depth: Depth | None = None  # aligned to colour
    intrinsics: Intrinsics | None = None
    stamp_ns: int = 0
    frame_id: str = "camera_color_optical_frame"
    name: str = ""  # the file that it came from, if any
    simulated: bool = False

    def __post_init__(self) -> None:
        if self.depth is not None and self.depth.shape != self.color.shape[:2]:
            raise InputError(
                f"depth is {self.depth.shape[1]}x{self.depth.shape[0]} but colour is "
                f"{self.color.shape[1]}x{self.color.shape[0]}; align depth to colour"
            )

    def reduced(self) -> "Frame":
        """A full HD frame at half its size, which is all that the classifier and the evidence need."""
        height, width = (side // 2 for side in self.color.shape[:2])
        if 2 * width < _HALVED_FROM_PX or not height:
            return self
        depth = None if self.depth is None else self.depth[: 2 * height : 2, : 2 * width : 2].copy()
        return replace(self, color=resize(self.color, width, height), depth=depth, intrinsics=None).reduced()

    def range_at(self, x: float, y: float, radius_px: float) -> float | None:
        """Metres to the near side of what lies around a pixel: a tube's rim, not the bottom of its bore."""
        if self.depth is None:
            return None
        rows, columns = (slice(max(0, int(at - radius_px)), int(at + radius_px) + 1) for at in (y, x))
        patch = self.depth[rows, columns]
        return float(np.percentile(patch[patch > 0], 30)) / 1000 if patch.any() else None
