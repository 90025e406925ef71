"""What a camera delivers."""

from dataclasses import dataclass

from steel_inventory.domain.arrays import Array, Color, Depth
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.lens import Intrinsics


@dataclass(frozen=True, eq=False)
class Frame:
    color: Color
    depth: Depth | None = None  # aligned to colour
    intrinsics: Intrinsics | None = None
    stamp_ns: int = 0
    frame_id: str = "camera_color_optical_frame"
    name: str = ""  # the file or the camera that it came from
    simulated: bool = False
    pose: Array | None = None  # 4x4, from the optical frame to the location's, in metres

    def __post_init__(self) -> None:
        if self.depth is not None and self.depth.shape != self.color.shape[:2]:
            raise InputError(
                f"depth is {self.depth.shape[1]}x{self.depth.shape[0]} but colour is "
                f"{self.color.shape[1]}x{self.color.shape[0]}; align depth to colour"
            )

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.color.shape[1], self.color.shape[0]

    def range_at(self, x: float, y: float, radius_px: float) -> float | None:
        """Metres to the near side of what lies around a pixel: a tube's rim, not the bottom of its bore."""
        import numpy as np

        if self.depth is None:
            return None
        rows, columns = (slice(max(0, int(at - radius_px)), int(at + radius_px) + 1) for at in (y, x))
        patch = self.depth[rows, columns]
        return float(np.percentile(patch[patch > 0], 30)) / 1000 if patch.any() else None
