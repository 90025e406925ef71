"""Where a location's own label hangs."""

from pydantic import Field

from steel_inventory.domain.validation import StrictModel
from steel_inventory.rigs.setup.geometry import Vector


class LabelPlace(StrictModel):
    """In the location's frame, whose x leads from the aisle into the rack."""

    xyz_m: Vector | None = None  # by default the middle of the shelf's front edge
    within_m: float = Field(default=0.3, gt=0, le=5)

    def expected_m(self, location_size_m: tuple[float, ...]) -> Vector:
        return self.xyz_m or (-location_size_m[0] / 2, 0.0, 0.0)
