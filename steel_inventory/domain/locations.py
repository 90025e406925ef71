"""The site's list of locations."""

from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches

from steel_inventory.domain.errors import InputError

FARTHEST_M = 10**8  # from the map's origin, which leaves room for any national grid


@dataclass(frozen=True)
class Location:
    name: str
    zone: str = ""
    x_m: float | None = None  # on the site's map: where an AGV parks for it
    y_m: float | None = None
    label: str = ""  # the text of its barcode, if the site has labels of its own
    heading_deg: float | None = None  # of the parked AGV, anticlockwise from the map's x axis
    shelf_height_m: float | None = None  # above the floor


class UnlistedLocation(InputError):
    pass


def as_listed(name: str, listed: Collection[str]) -> str:
    """The list's own spelling of a location. A site without a list accepts any."""
    if not listed or name in listed:
        return name
    alike = [each for each in listed if each.casefold() == name.casefold()]
    if len(alike) == 1:
        return alike[0]
    near = get_close_matches(name, listed, 3)
    hint = f" (did you mean {' or '.join(near)}?)" if near else ""
    raise UnlistedLocation(f"the location {name} is not in the site's list{hint}")
