"""Labels for people: printing them, saying which are serial numbers, and what those in a photo stand for."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.location_labels import LocationLabels
from steel_inventory.domain.locations import as_listed
from steel_inventory.domain.roles import Actor, Role
from steel_inventory.domain.values import name_of
from steel_inventory.imaging.photos import read_photo
from steel_inventory.ledger import locations
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.labelled_codes import codes_on
from steel_inventory.ledger.serial_labels import SerialLabels
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.perception.labels.printing import label_sheets
from steel_inventory.perception.labels.reader import read_labels

MOST_LABELS = 5000  # in one printout
_ONE_AT_A_TIME = threading.Lock()  # large photos take much memory


@dataclass(frozen=True)
class Scan:
    """What the labels in one photo say."""

    texts: Sequence[str]
    locations: Sequence[str]
    codes: Sequence[str]

    @property
    def location(self) -> str:
        """Of several, none is chosen: the person may have meant any."""
        return self.locations[0] if len(self.locations) == 1 else ""


def location_labels(ledger: Ledger) -> LocationLabels:
    with ledger.reading() as connection:
        return LocationLabels(locations.listed(connection).values())


def scan(ledger: Ledger, photo: Path) -> Scan:
    with _ONE_AT_A_TIME:
        return meaning_of(ledger, [label.text for label in read_labels(read_photo(photo))])


def meaning_of(ledger: Ledger, texts: Sequence[str]) -> Scan:
    of_locations = location_labels(ledger)
    with ledger.reading() as connection:
        codes = codes_on(texts, Catalogue.of(connection))
    places = {place for text in texts if (place := of_locations.location_of(text))}
    return Scan(list(dict.fromkeys(texts)), sorted(places), codes)


def printout(ledger: Ledger | None, wanted: Sequence[str], width_mm: float, height_mm: float) -> str:
    """`wanted` are names, or patterns such as A-*. None stands for all of the site's locations."""
    listed, known = _site_locations(ledger) if ledger else ([], [])
    chosen = []
    for each in wanted or ["*"]:
        if "*" not in each:
            chosen.append(as_listed(name_of("location", each), listed))
        elif matching := [name for name in known if fnmatchcase(name, each)]:
            chosen += matching
        else:
            raise InputError(f"no location in the site's list or its book is like {each}; name some in full")
    if len(set(chosen)) > MOST_LABELS:
        raise InputError(
            f"a printout holds at most {MOST_LABELS} labels; choose some with a pattern such as A-*"
        )
    return label_sheets(list(dict.fromkeys(chosen)), width_mm, height_mm)


def serial_patterns(ledger: Ledger) -> Sequence[str]:
    with ledger.reading() as connection:
        return SerialLabels.of(connection).patterns


def set_serial_patterns(ledger: Ledger, actor: Actor, patterns: Sequence[str]) -> None:
    actor.require(Role.CONTROLLER, "say which labels are serial numbers")
    named = [name_of("pattern", pattern) for pattern in patterns]
    if any(not pattern.strip("*") for pattern in named):
        raise InputError(
            "* would take every label for a serial number, even an item's; give a pattern like BN-*"
        )
    with ledger.entering() as connection:
        SerialLabels(named).save(connection)


def _site_locations(ledger: Ledger) -> tuple[list[str], list[str]]:
    """Those of its list and, for patterns to match, those of its list or else its book."""
    with ledger.reading() as connection:
        listed = list(locations.listed(connection))
        return listed, listed or sorted(Expected(connection).locations(time.time_ns()))
