"""What the user or the rig file knows about the bars in a picture. Nothing is needed."""

from dataclasses import dataclass

from steel_inventory.domain.bars import Region
from steel_inventory.domain.errors import InputError

MIN_BAR_PX = 5.0


@dataclass(frozen=True)
class CountingArea:
    region: Region | None = None
    depth_window_m: tuple[float, float] | None = None
    bar_size_px: float | None = None
    shape: str | None = None
    length_m: float | None = None
    size_mm: float | None = None

    def region_in(self, picture: Region) -> Region:
        if self.region is not None and not self.region.lies_in(picture):
            region = ",".join(map(str, self.region))
            raise InputError(f"region {region} does not lie in the {picture.width}x{picture.height} picture")
        return self.region or picture
