"""Setting and applying the limit on pictures."""

from dataclasses import replace
from typing import Any

from steel_inventory.ledger import pruning
from steel_inventory.ledger.evidence_limit import EvidenceLimit, Overrun
from steel_inventory.ledger.storage.database import Ledger


def apply(ledger: Ledger, **changes: Any) -> EvidenceLimit:
    """`changes` hold from now on. One that is None stays as it was."""
    with ledger.writing() as connection:
        given = {name: value for name, value in changes.items() if value is not None}
        limit = replace(EvidenceLimit.of(connection), **given)
        limit.save(connection)
    pruning.prune(ledger)
    return limit


def overrun(ledger: Ledger) -> Overrun | None:
    with ledger.reading() as connection:
        return Overrun.of(connection)
