"""A serial label that is counted in two places is one load that moved, and must not be booked as two."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise

from sqlalchemy import Connection, select

from steel_inventory.domain.inspection import LOOKS
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.labels import LabelReason
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation.comparison import Comparison
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.lines import Line
from steel_inventory.ledger.reconciliation.looks import at_locations, looks_within
from steel_inventory.ledger.reconciliation.naming import name
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.serial_labels import HAS_LABELS, SerialLabels
from steel_inventory.ledger.storage import memory
from steel_inventory.ledger.storage.entries import COLUMNS, Entry
from steel_inventory.ledger.storage.memory import Only


@dataclass(frozen=True)
class _Load:
    look: Entry
    code: str | None


class MovedLoads:
    """The loads of a period that stand counted in two places, with no move entered between the two."""

    def __init__(
        self, connection: Connection, stock_take: StockTake, expected: Expected, catalogue: Catalogue
    ) -> None:
        self._connection, self._stock_take = connection, stock_take
        self._period_ns = stock_take.starts_ns, stock_take.ends_ns
        self._expected, self._catalogue = expected, catalogue
        self._serial_labels = SerialLabels.of(connection)
        self._doubts: dict[tuple[str, str | None], list[Reason]] = defaultdict(list)

    def questioned_among(self, comparisons: Mapping[str, Comparison]) -> dict[str, Comparison]:
        """Those in which a line is in doubt, with that doubt."""
        looks = (look for comparison in comparisons.values() for look in comparison.looks)
        has_labels = any(seen.labels for look in looks for seen in look.observations)
        if has_labels and (places := self._places_that_share_a_serial(comparisons)):
            self._find_moves(looks_within(self._connection, *self._period_ns, places))
        in_doubt = {place: comparisons[place] for place, _ in self._doubts if place in comparisons}
        return {
            place: replace(comparison, lines=list(map(self._questioned, comparison.lines)))
            for place, comparison in in_doubt.items()
        }

    def _questioned(self, line: Line) -> Line:
        """Neither of the two lines is final, unless a person gave it."""
        doubts = self._doubts.get((line.location, line.item))
        if not doubts:
            return line
        return replace(line, final=line.final and line.by_a_person, reasons=(*doubts, *line.reasons))

    def _places_that_share_a_serial(self, with_one_of: Collection[str]) -> set[str]:
        serials_at = memory.per_location(
            self._connection,
            "serial labels",
            self._serials_at,
            key=self._stock_take.name,
            given=self._serial_labels,
            moments_ns=self._period_ns,
        )
        sightings = Counter(chain.from_iterable(serials_at.values()))
        own = chain.from_iterable(serials_at.get(place, ()) for place in with_one_of)
        shared = {serial for serial in own if sightings[serial] > 1}
        return {place for place, serials in serials_at.items() if not shared.isdisjoint(serials)}

    def _serials_at(self, only: Only) -> dict[str, set[str]]:
        within = COLUMNS.stamp_ns.between(*self._period_ns), COLUMNS.kind.in_(LOOKS), at_locations(only)
        query = select(COLUMNS.location, COLUMNS.content).where(*within, HAS_LABELS)
        serials_at: dict[str, set[str]] = defaultdict(set)
        for place, look in self._connection.execute(query):
            labels = (text for seen in look["observations"] for text in seen["labels"])
            serials_at[place] |= self._serial_labels.among(labels)
        return dict(serials_at)

    def _find_moves(self, looks: dict[str, list[Entry]]) -> None:
        self._expected.prepare((place, each[0].stamp_ns) for place, each in looks.items())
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
