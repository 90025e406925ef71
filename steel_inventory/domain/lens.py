"""A camera's lens. Pixel centres lie at whole numbers, as in ROS's CameraInfo."""

from dataclasses import dataclass, replace

from steel_inventory.domain.arrays import Array


@dataclass(frozen=True)
class Intrinsics:
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = (0.0,) * 5  # plumb bob: k1, k2, p1, p2, k3

    def scaled(self, across: float, down: float) -> "Intrinsics":
        """The same lens for the picture resized by these factors."""
        cx, cy = (self.cx + 0.5) * across - 0.5, (self.cy + 0.5) * down - 0.5
        return replace(self, fx=self.fx * across, fy=self.fy * down, cx=cx, cy=cy)

    def rays(self, width: int, height: int) -> Array:
        """(row, column, xyz) in the optical frame, without distortion: x right, y down, z = 1 ahead."""
        import numpy as np

        rows, columns = np.indices((height, width))
        return np.dstack([(columns - self.cx) / self.fx, (rows - self.cy) / self.fy, np.ones(rows.shape)])


def l515_lens(width: int) -> Intrinsics:
    """A typical L515's colour lens without its distortion, for a 16:9 picture of this width."""
    return Intrinsics(fx=1355.84, fy=1355.14, cx=959.34, cy=568.45).scaled(width / 1920, width / 1920)
