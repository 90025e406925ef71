"""Fetching the looks that belong to a period."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection

from steel_inventory.domain.inspection import LOOKS
from steel_inventory.domain.status import Status
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.among import among
from steel_inventory.ledger.storage.entries import COLUMNS, Entry
from steel_inventory.ledger.storage.memory import Only

FOR_EVER_NS = 2**62
SAME_COUNT_WITHIN_NS = 12 * 3600 * 10**9  # after which a photo is a new count, not one more bundle
IS_A_LOOK = (COLUMNS.kind.in_(LOOKS), COLUMNS.status.not_in((Status.VOID, Status.DRAFT)))


def looks_within(
    connection: Connection, starts_ns: int, ends_ns: int, locations: Collection[str] = ()
) -> dict[str, list[Entry]]:
    """By location, oldest first. Without `locations`, those of the whole site."""
    period = (COLUMNS.stamp_ns >= starts_ns, COLUMNS.stamp_ns < ends_ns)
    looks = defaultdict(list)
    for look in entries.find(connection, at_locations(locations or None), *period, *IS_A_LOOK):
        looks[look.location].append(look)
    return {place: _with_whole_counts(connection, each, ends_ns) for place, each in looks.items()}


def at_locations(only: Only) -> ColumnElement[bool]:
    return COLUMNS.location != "" if only is None else among(COLUMNS.location, only)


def _with_whole_counts(connection: Connection, looks: list[Entry], ends_ns: int) -> list[Entry]:
    """A count of several bundles is never cut at the period's edge: a part of it would pass for the whole."""
    by_people = [look for look in looks if look.is_by_a_person]
    first_records = {record for look in by_people for record in _first_records(look)}
    began_before = first_records - {look.id for look in by_people}
    may_go_on = by_people and ends_ns - by_people[-1].stamp_ns < SAME_COUNT_WITHIN_NS
    if not (began_before or may_go_on):
        return looks
    confirmed = COLUMNS.location == looks[0].location, COLUMNS.status == Status.CONFIRMED
    around = entries.find(connection, *confirmed, COLUMNS.kind.in_(LOOKS))
    of_those_counts = [look for look in around if first_records & _first_records(look)]
    return sorted(
        {look.id: look for look in (*looks, *of_those_counts)}.values(), key=lambda look: look.order
    )


def _first_records(look: Entry) -> set[str]:
    return {observation.adds_to or look.id for observation in look.observations}
