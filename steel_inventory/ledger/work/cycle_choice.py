"""Which locations a cycle count revisits: those that differed, that moved, and that were unseen longest."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from sqlalchemy import ColumnElement, Connection, func, select

from steel_inventory.domain.inspection import LOOKS, MOVEMENTS
from steel_inventory.domain.status import Status, Word
from steel_inventory.ledger import locations as location_list
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation import stock_takes
from steel_inventory.ledger.reconciliation.comparison import compare
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.lines import Finding
from steel_inventory.ledger.reconciliation.places import name_order
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS, Entry

_SAW_NOTHING = (Status.MANUAL_CHECK, Status.VOID, Status.DRAFT)
_IS_A_SIGHTING = COLUMNS.kind.in_(LOOKS), COLUMNS.status.not_in(_SAW_NOTHING)
_DIFFERENCES = (Finding.SHORT, Finding.OVER, Finding.WRONG_ITEM, Finding.UNEXPECTED)


class Ground(Word):
    DIFFERED = "differed"  # at its last look
    MOVED = "moved"  # since then
    UNSEEN = "unseen"  # for longest


@dataclass(frozen=True)
class Pick:
    location: str
    ground: Ground
    seen_ns: int | None


def picks(connection: Connection, most: int, now_ns: int) -> list[Pick]:
    """The three grounds take turns, so that a busy zone or a lasting difference cannot crowd out the rest."""
    expected, catalogue = Expected(connection), Catalogue.of(connection)
    names = set(location_list.listed(connection)) or expected.locations(now_ns)
    last_looks, moved_ns = _last_looks(connection, names), _last_moved_ns(connection)
    seen_ns = {place: look.stamp_ns for place, look in last_looks.items()}
    expected.prepare((place, at_ns) for place, then_ns in seen_ns.items() for at_ns in (then_ns, now_ns))

    def differed(place: str) -> bool:
        lines = compare(place, [last_looks[place]], expected, catalogue, now_ns).lines
        return any(line.finding in _DIFFERENCES for line in lines)

    def has_moved(place: str) -> bool:
        """A site may send its movements, or only each new book."""
        if place not in seen_ns:
            return place in moved_ns
        is_booked_otherwise = expected.at(place, seen_ns[place]) != expected.at(place, now_ns)
        return is_booked_otherwise or moved_ns.get(place, 0) > seen_ns[place]

    # One that cannot be seen goes to the back once it has had its turn, like one that was seen.
    planned_ns = _last_planned_ns(connection)
    longest_first = sorted(
        names, key=lambda place: (max(seen_ns.get(place, 0), planned_ns.get(place, 0)), name_order(place))
    )
    grounds = {place: Ground.UNSEEN for place in longest_first}
    grounds |= dict.fromkeys(filter(has_moved, longest_first), Ground.MOVED)
    grounds |= dict.fromkeys(filter(differed, last_looks), Ground.DIFFERED)
    queues = [[place for place in longest_first if grounds[place] is ground] for ground in Ground]
    in_turns = filter(None, chain.from_iterable(zip_longest(*queues)))
    return [Pick(place, grounds[place], seen_ns.get(place)) for place in islice(in_turns, most)]


def _last_looks(connection: Connection, names: Collection[str]) -> dict[str, Entry]:
    query = select(COLUMNS.location, func.max(COLUMNS.stamp_ns).label("stamp_ns")).where(*_IS_A_SIGHTING)
    last = query.group_by(COLUMNS.location).subquery()
    is_last = (COLUMNS.location == last.c.location) & (COLUMNS.stamp_ns == last.c.stamp_ns)
    ids = connection.scalars(select(COLUMNS.id).join(last, is_last).where(*_IS_A_SIGHTING)).all()
    looks = sorted(entries.with_ids(connection, ids), key=lambda look: look.order)
    return {look.location: look for look in looks if look.location in names}


def _last_moved_ns(connection: Connection) -> Mapping[str, int]:
    def latest(end: ColumnElement[str]) -> dict[str, int]:
        is_a_movement = COLUMNS.status == Status.CONFIRMED, COLUMNS.kind.in_(MOVEMENTS)
        query = select(end, func.max(COLUMNS.stamp_ns)).where(*is_a_movement).group_by(end)
        return {place: at_ns for place, at_ns in connection.execute(query)}

    there, to_there = latest(COLUMNS.location), latest(COLUMNS.to_location)
    return there | {place: max(at_ns, there.get(place, 0)) for place, at_ns in to_there.items()}


def _last_planned_ns(connection: Connection) -> Mapping[str, int]:
    oldest_first = reversed(stock_takes.not_cancelled(connection))
    return {place: each.starts_ns for each in oldest_first for place in each.locations}
