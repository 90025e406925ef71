"""A serial label that is counted in two places is one load that moved, and must not be booked as two."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from sqlalchemy import Connection

from steel_inventory.domain.inspection import LOOKS
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.labels import LabelReason
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation.comparison import Comparison
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.lines import Line
from steel_inventory.ledger.reconciliation.looks import looks_within
from steel_inventory.ledger.reconciliation.naming import name
from steel_inventory.ledger.serial_labels import HAS_LABELS, SerialLabels
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS, Entry


@dataclass(frozen=True)
class _Load:
    look: Entry
    code: str | None


class MovedLoads:
    """The loads of a period that stand counted in two places, with no move entered between the two."""

    def __init__(
        self, connection: Connection, period_ns: tuple[int, int], expected: Expected, catalogue: Catalogue
    ) -> None:
        self._expected, self._catalogue = expected, catalogue
        self._serial_labels = SerialLabels.of(connection)
        self._doubts: dict[tuple[str, str | None], list[Reason]] = defaultdict(list)
        if places := self._places_that_share_a_serial(connection, period_ns):
            self._find_moves(looks_within(connection, *period_ns, places))

    def applied_to(self, comparison: Comparison) -> Comparison:
        return replace(comparison, lines=[self._questioned(line) for line in comparison.lines])

    def _questioned(self, line: Line) -> Line:
        """Neither of the two lines is final, unless a person gave it."""
        doubts = self._doubts.get((line.location, line.item))
        if not doubts:
            return line
        return replace(line, final=line.final and line.by_a_person, reasons=(*doubts, *line.reasons))

    def _places_that_share_a_serial(self, connection: Connection, period_ns: tuple[int, int]) -> set[str]:
        places = defaultdict(set)
        within = COLUMNS.stamp_ns.between(*period_ns), COLUMNS.kind.in_(LOOKS), COLUMNS.location != ""
        for look in entries.find(connection, *within, HAS_LABELS):
            for serial in self._serial_labels.among(
                text for seen in look.observations for text in seen.labels
            ):
                places[serial].add(look.location)
        return {place for shared in places.values() if len(shared) > 1 for place in shared}

    def _find_moves(self, looks: dict[str, list[Entry]]) -> None:
        loads = defaultdict(list)
        standing = (look for each in looks.values() for look in _not_replaced(each))
        for look in sorted(standing, key=lambda look: look.order):
            booked = self._expected.at(look.location, look.stamp_ns)
            for seen in look.observations:
                for serial in sorted(self._serial_labels.among(seen.labels)):
                    loads[serial].append(_Load(look, name(seen, self._catalogue, booked).code or seen.item))
        for serial, sightings in loads.items():
            for earlier, later in pairwise(sightings):
                if earlier.look.location != later.look.location and not self._is_booked_out(earlier, later):
                    places = {"earlier": earlier.look.location, "later": later.look.location}
                    for load in (earlier, later):
                        self._doubts[load.look.location, load.code].append(
                            LabelReason.LOAD_MOVED(serial=serial, **places)
                        )

    def _is_booked_out(self, earlier: _Load, later: _Load) -> bool:
        """Whether the book has less at the first place by the time that the load was seen at the second."""
        before, after = (
            self._expected.at(earlier.look.location, load.look.stamp_ns).get(earlier.code or "", 0)
            for load in (earlier, later)
        )
        return after < before


def _not_replaced(looks: Sequence[Entry]) -> Iterator[Entry]:
    """The sure looks at one location, back to the latest that began a count afresh."""
    for look in reversed(looks):
        if not look.is_in_doubt:
            yield look
            if look.has_numbers and not any(seen.adds_to for seen in look.observations):
                return
