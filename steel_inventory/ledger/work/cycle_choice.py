"""Which locations a cycle count revisits: those that differed, that moved, and that were unseen longest."""

from collections.abc import Mapping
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
from steel_inventory.ledger.reconciliation.places import locations_with_records, name_order
from steel_inventory.ledger.storage import entries, memory
from steel_inventory.ledger.storage.among import among, each_of
from steel_inventory.ledger.storage.entries import COLUMNS, IN_ORDER, Entry
from steel_inventory.ledger.storage.memory import Only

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
    known = memory.per_location(
        connection,
        "cycle count grounds",
        lambda only: _grounds(connection, only, expected, catalogue, now_ns),
        given=(expected.basis(now_ns), catalogue.imported_ns),
        moments_ns=[now_ns],
    )
    every = [known.get(place) or Pick(place, Ground.UNSEEN, None) for place in names]
    # One that cannot be seen goes to the back once it has had its turn, like one that was seen.
    planned_ns = _last_planned_ns(connection)
    every.sort(
        key=lambda each: (max(each.seen_ns or 0, planned_ns.get(each.location, 0)), name_order(each.location))
    )
    queues = [[each for each in every if each.ground is ground] for ground in Ground]
    return list(islice(filter(None, chain.from_iterable(zip_longest(*queues))), most))


def _grounds(
    connection: Connection, only: Only, expected: Expected, catalogue: Catalogue, now_ns: int
) -> dict[str, Pick]:
    """Of the locations that have been seen, or to or from which something was moved."""
    last_looks, moved_ns = _last_looks(connection, only), _last_moved_ns(connection, only)
    expected.prepare(
        (place, at_ns) for place, look in last_looks.items() for at_ns in (look.stamp_ns, now_ns)
    )

    def ground(place: str, look: Entry) -> Ground:
        lines = compare(place, [look], expected, catalogue, now_ns).lines
        if any(line.finding in _DIFFERENCES for line in lines):
            return Ground.DIFFERED
        # A site may send its movements, or only each new book.
        is_booked_otherwise = expected.at(place, look.stamp_ns) != expected.at(place, now_ns)
        return (
            Ground.MOVED if is_booked_otherwise or moved_ns.get(place, 0) > look.stamp_ns else Ground.UNSEEN
        )

    only_moved = {place: Pick(place, Ground.MOVED, None) for place in moved_ns}
    return only_moved | {
        place: Pick(place, ground(place, look), look.stamp_ns) for place, look in last_looks.items()
    }


def _last_looks(connection: Connection, only: Only) -> dict[str, Entry]:
    place = each_of(locations_with_records(connection) if only is None else only).c.value
    newest = select(COLUMNS.id).where(COLUMNS.location == place, *_IS_A_SIGHTING)
    newest = newest.order_by(*(column.desc() for column in IN_ORDER)).limit(1)
    ids = [record for _, record in connection.execute(select(place, newest.scalar_subquery())) if record]
    return {look.location: look for look in entries.with_ids(connection, ids)}


def _last_moved_ns(connection: Connection, only: Only) -> Mapping[str, int]:
    def latest(end: ColumnElement[str]) -> dict[str, int]:
        is_a_movement = COLUMNS.status == Status.CONFIRMED, COLUMNS.kind.in_(MOVEMENTS)
        there = end != "" if only is None else among(end, only)
        query = select(end, func.max(COLUMNS.stamp_ns)).where(*is_a_movement, there).group_by(end)
        return {place: at_ns for place, at_ns in connection.execute(query)}

    there, to_there = latest(COLUMNS.location), latest(COLUMNS.to_location)
    return there | {place: max(at_ns, there.get(place, 0)) for place, at_ns in to_there.items()}


def _last_planned_ns(connection: Connection) -> Mapping[str, int]:
    oldest_first = reversed(stock_takes.not_cancelled(connection))
    return {place: each.starts_ns for each in oldest_first for place in each.locations}
