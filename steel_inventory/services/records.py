"""One record: entering it, reading it with its history, and settling it."""

from dataclasses import dataclass, replace

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import Inspection
from steel_inventory.domain.observation import Observation
from steel_inventory.domain.roles import Actor
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation import manual_entries
from steel_inventory.ledger.reconciliation.cases import Case, case_of
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.manual_entries import Correction, stated
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.entries import Entry, Revision
from steel_inventory.services import evidence


@dataclass(frozen=True)
class RecordFile:
    case: Case
    as_recorded: Inspection
    revisions: list[Revision]
    pictures: list[str]

    @property
    def entry(self) -> Entry:
        return self.case.entry

    @property
    def observations(self) -> tuple[Observation, ...]:
        """As they stand, with the markers that a person confirmed."""
        return (self.revisions[-1].inspection if self.revisions else self.as_recorded).observations


def enter(ledger: Ledger, actor: Actor, inspection: Inspection, is_new: bool = False) -> Entry:
    with ledger.entering() as connection:
        return manual_entries.enter(connection, replace(inspection, rig=actor.name), is_new)


def open_record(ledger: Ledger, id_or_start: str) -> RecordFile:
    with ledger.reading() as connection:
        entry = entries.one(connection, id_or_start)
        recorded = entries.as_recorded(connection, entry.id)
        return RecordFile(
            case_of(entry, Expected(connection), Catalogue.of(connection)),
            recorded,
            entries.revisions_of(connection, entry.id),
            evidence.available_names(connection, recorded),
        )


def known_locations(ledger: Ledger, at_ns: int) -> list[str]:
    with ledger.reading() as connection:
        return sorted(Expected(connection).locations(at_ns))


def settle(ledger: Ledger, actor: Actor, record_id: str, revision: int, correction: Correction) -> Entry:
    with ledger.entering() as connection:
        return manual_entries.correct(connection, record_id, revision, actor.name, correction)


def as_suggested(case: Case) -> tuple[Observation, ...]:
    """The machine's suggestions as a person's word."""
    if not (case.suggestions or case.entry.looks_empty):
        raise InputError("the quantity is missing")
    return tuple(
        said for each in case.suggestions for said in stated(each.code, each.pieces, each.observation)
    )


def as_told(file: RecordFile, codes: list[str], quantities: list[int]) -> tuple[Observation, ...]:
    """Items and quantities in the order of the observations. What is not given stays as suggested."""
    suggestions, is_one_kind = file.case.suggestions, file.entry.holds_one_kind
    if not (codes or quantities):
        return file.observations if file.entry.is_by_a_person else as_suggested(file.case)
    rows = len(quantities) or len(suggestions)
    all_codes: list[str | None] = [*codes]
    if not codes:
        all_codes = [each.code for each in suggestions] or [None]
    if is_one_kind and len(codes) <= 1:
        all_codes = all_codes[:1] * rows
    all_quantities: list[int | None] = [*quantities] or [each.pieces for each in suggestions]
    if len(all_codes) != rows or not rows:
        seen = ", ".join(each.observation.name or "something unknown" for each in suggestions)
        raise InputError(f"it shows {seen or 'no item'}; give --item and --quantity once for each item")
    seen_in_each = file.observations if rows == len(suggestions) else [None] * rows
    told = zip(all_codes, all_quantities, seen_in_each, strict=True)
    return tuple(observation for each in told for observation in stated(*each))
