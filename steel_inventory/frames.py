"""What a camera delivers."""

from dataclasses import dataclass

import numpy as np

from steel_inventory.arrays import Color, Depth
from steel_inventory.errors import InputError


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

    def range_at(self, x: float, y: float, radius_px: float) -> float | None:
        """Metres to the near side of what lies around a pixel: a tube's rim, not the bottom of its bore."""
        if self.depth is None:
            return None
        rows, columns = (slice(max(0, int(at - radius_px)), int(at + radius_px) + 1) for at in (y, x))
        patch = self.depth[rows, columns]
        return float(np.percentile(patch[patch > 0], 30)) / 1000 if patch.any() else None
