"""Which location a label's text names."""

from collections.abc import Iterable

from steel_inventory.domain.locations import Location
from steel_inventory.domain.values import MAX_NAME, tidy

PREFIX = "LOC:"  # of the labels that we print, which a rig knows without a list of locations


def label_text(location: str) -> str:
    return PREFIX + location


def is_same_place(one: str, other: str) -> bool:
    return _key(one) == _key(other)


class LocationLabels:
    """A listed location has the label that the list gives it or, without one, its plain name."""

    def __init__(self, listed: Iterable[Location] = ()) -> None:
        locations = list(listed)
        self._by_name = {_key(location.name): location.name for location in locations}
        self._by_label = {tidy(location.label or location.name): location.name for location in locations}

    def location_of(self, text: str) -> str | None:
        if tidy(text) in self._by_label:
            return self._by_label[tidy(text)]
        if not text.startswith(PREFIX):
            return None
        name = tidy(text.removeprefix(PREFIX))[:MAX_NAME]
        return self._by_name.get(_key(name), name) or None


def _key(name: str) -> str:
    return tidy(name).casefold()
