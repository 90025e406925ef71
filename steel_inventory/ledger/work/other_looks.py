"""The looks that a person needs beside the one that waits: all of its location, in its stock-take."""

from collections.abc import Sequence

from sqlalchemy import Connection

from steel_inventory.domain.inspection import RIG_LOOKS
from steel_inventory.ledger.reconciliation.looks import looks_within
from steel_inventory.ledger.reconciliation.stock_takes import not_cancelled
from steel_inventory.ledger.storage.entries import Entry


def other_looks(connection: Connection, records: Sequence[Entry]) -> list[Entry]:
    """The rigs', oldest first."""
    by_rigs, found = [record for record in records if record.kind in RIG_LOOKS], dict[str, Entry]()
    for take in not_cancelled(connection):
        places = {
            each.location for each in by_rigs if take.spans(each.stamp_ns) and take.covers(each.location)
        }
        looks = looks_within(connection, take.starts_ns, take.ends_ns, places) if places else {}
        found |= {look.id: look for there in looks.values() for look in there if look.kind in RIG_LOOKS}
    for record in records:
        found.pop(record.id, None)
    return sorted(found.values(), key=lambda look: look.order)
