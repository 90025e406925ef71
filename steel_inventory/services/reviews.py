"""The queue of cases that wait for a person."""

from collections.abc import Collection, Sequence

from steel_inventory.domain.roles import Actor
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation import manual_entries, reviews
from steel_inventory.ledger.reconciliation.cases import Case, case_of
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.storage import entries, pictures
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services.records import as_suggested

_BULK_NOTE = "confirmed with others, as agreeing with the book"


def open_cases(ledger: Ledger) -> list[Case]:
    with ledger.reading() as connection:
        return reviews.open_cases(connection)


def with_pictures(ledger: Ledger, cases: Sequence[Case]) -> set[str]:
    with ledger.reading() as connection:
        return pictures.records_with_any(connection, [case.entry.id for case in cases])


def confirm_agreeing(ledger: Ledger, actor: Actor, record_ids: Collection[str]) -> int:
    """Of these records, confirm those that still agree with the book. Returns how many those were."""
    with ledger.entering() as connection:
        expected, catalogue = Expected(connection), Catalogue.of(connection)
        cases = [case_of(entries.one(connection, each), expected, catalogue) for each in set(record_ids)]
        agreeing = [case for case in cases if case.agrees_with_the_book]
        for case in agreeing:
            agreed = manual_entries.Correction(as_suggested(case), note=_BULK_NOTE)
            manual_entries.correct(connection, case.entry.id, case.entry.revision, actor.name, agreed)
    return len(agreeing)
