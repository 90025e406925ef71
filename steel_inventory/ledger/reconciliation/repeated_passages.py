"""A load that passes twice in one direction, known by its serial label, has come or gone only once."""

from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import Connection, select

from steel_inventory.domain.inspection import Direction, Kind
from steel_inventory.domain.status import DOUBTS, Status
from steel_inventory.domain.values import DAY_NS
from steel_inventory.ledger.serial_labels import HAS_LABELS, SerialLabels
from steel_inventory.ledger.storage.entries import COLUMNS, IN_ORDER
from steel_inventory.ledger.storage.passage_kinds import KINDS_KEPT, example_of

_REMEMBERED_NS = 7 * DAY_NS  # after which it has more likely gone back by a way without a gateway


class _Passage(NamedTuple):
    stamp_ns: int
    direction: Direction


def repeated_loads(connection: Connection, since_ns: int, until_ns: int) -> list[tuple[str, int]]:
    """For each passage of the period that repeats a load: its kind, and the number of that observation.

    A passage that a person has confirmed is their word, and never a repeat.
    """
    query = select(COLUMNS.stamp_ns, COLUMNS.status, COLUMNS.what_passed).where(
        COLUMNS.kind == Kind.PASSAGE,
        COLUMNS.status.not_in((*DOUBTS, Status.VOID)),
        COLUMNS.stamp_ns.between(since_ns - _REMEMBERED_NS, until_ns),
        HAS_LABELS,
    )
    serial_labels = SerialLabels.of(connection)
    last_passage: dict[str, _Passage] = {}
    repeats = []
    for stamp_ns, status, kind in connection.execute(query.order_by(*IN_ORDER)):
        direction, serials = _direction_and_serials(kind, serial_labels)
        if direction is Direction.NONE:
            continue
        passage = _Passage(stamp_ns, direction)
        may_be_a_repeat = stamp_ns > since_ns and status != Status.CONFIRMED
        repeats += [
            (kind, number)
            for number, own in enumerate(serials)
            if may_be_a_repeat and own and all(_repeats(passage, last_passage.get(each)) for each in own)
        ]
        last_passage |= {serial: passage for own in serials for serial in own}
    return repeats


@lru_cache(maxsize=KINDS_KEPT)
def _direction_and_serials(kind: str, serial_labels: SerialLabels) -> tuple[Direction, list[set[str]]]:
    passage = example_of(kind)
    return passage.direction, [serial_labels.among(load.labels) for load in passage.observations]


def _repeats(passage: _Passage, before: _Passage | None) -> bool:
    if before is None:
        return False
    return before.direction is passage.direction and passage.stamp_ns - before.stamp_ns <= _REMEMBERED_NS
