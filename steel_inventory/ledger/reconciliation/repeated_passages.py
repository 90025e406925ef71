"""A load that passes twice in one direction, known by its serial label, has come or gone only once."""

from sqlalchemy import Connection

from steel_inventory.domain.inspection import Direction, Kind
from steel_inventory.domain.status import DOUBTS, Status
from steel_inventory.domain.values import DAY_NS
from steel_inventory.ledger.serial_labels import HAS_LABELS, SerialLabels
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS, Entry

_REMEMBERED_NS = 7 * DAY_NS  # after which it has more likely gone back by a way without a gateway


def repeated_loads(connection: Connection, since_ns: int, until_ns: int) -> list[tuple[Entry, int]]:
    """Each passage of the period that repeats a load, with the number of that observation.

    A passage that a person has confirmed is their word, and never a repeat.
    """
    passages = entries.find(
        connection,
        COLUMNS.kind == Kind.PASSAGE,
        COLUMNS.status.not_in((*DOUBTS, Status.VOID)),
        COLUMNS.stamp_ns.between(since_ns - _REMEMBERED_NS, until_ns),
        HAS_LABELS,
    )
    serial_labels = SerialLabels.of(connection)
    last_passage: dict[str, Entry] = {}
    repeats = []
    for passage in (each for each in passages if each.direction is not Direction.NONE):
        serials = [serial_labels.among(load.labels) for load in passage.observations]
        may_be_a_repeat = passage.stamp_ns > since_ns and not passage.is_by_a_person
        repeats += [
            (passage, number)
            for number, own in enumerate(serials)
            if may_be_a_repeat and own and all(_repeats(passage, last_passage.get(each)) for each in own)
        ]
        last_passage |= {serial: passage for own in serials for serial in own}
    return repeats


def _repeats(passage: Entry, before: Entry | None) -> bool:
    if before is None:
        return False
    return before.direction is passage.direction and passage.stamp_ns - before.stamp_ns <= _REMEMBERED_NS
