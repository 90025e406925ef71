"""One record: entering it, reading it with its history, and settling it."""

from dataclasses import dataclass, replace

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import RIG_LOOKS, Inspection, Kind
from steel_inventory.domain.observation import Observation
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.roles import Actor, Role
from steel_inventory.ledger import locations as location_list
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation import count_lists, left_out, manual_entries, reviews
from steel_inventory.ledger.reconciliation.cases import Case, case_of
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.manual_entries import Correction, stated
from steel_inventory.ledger.reconciliation.places import in_name_order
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
    seen_ns: int  # for a correction to carry

    @property
    def entry(self) -> Entry:
        return self.case.entry

    @property
    def observations(self) -> tuple[Observation, ...]:
        """As they stand, with the markers that a person confirmed."""
        return (self.revisions[-1].inspection if self.revisions else self.as_recorded).observations


def enter(
    ledger: Ledger, actor: Actor, inspection: Inspection, is_new: bool = False, seen_ns: int | None = None
) -> Entry:
    """With `seen_ns`, a count is refused if another of the same item and location has come since then."""
    actor.require(Role.COUNTER, f"enter a {inspection.kind}")
    with ledger.entering() as connection:
        entry = manual_entries.enter(connection, replace(inspection, rig=actor.name), is_new, seen_ns)
        count_lists.close_if_finished(connection, entry.location)
        return entry


def seen_ns(ledger: Ledger) -> int:
    """Read this before what a person is shown, and give it with what they then save."""
    with ledger.reading() as connection:
        return entries.last_saved_ns(connection)


def remarks(ledger: Ledger, entry: Entry) -> list[Reason]:
    """What its author must be told at once: that a stock-take leaves it out, or that it replaces a count."""
    with ledger.reading() as connection:
        return left_out.remarks_on(connection, entry)


def entry(ledger: Ledger, id_or_start: str) -> Entry:
    with ledger.reading() as connection:
        return entries.one(connection, id_or_start)


def open_record(ledger: Ledger, id_or_start: str) -> RecordFile:
    with ledger.reading() as connection:
        entry = entries.one(connection, id_or_start)
        recorded = entries.as_recorded(connection, entry.id)
        waiting = [] if entry.revision else reviews.cases_among(connection, [entry])
        return RecordFile(
            waiting[0] if waiting else case_of(entry, Expected(connection), Catalogue.of(connection)),
            recorded,
            entries.revisions_of(connection, entry.id),
            evidence.available_names(connection, recorded),
            entries.last_saved_ns(connection),
        )


def known_locations(ledger: Ledger, at_ns: int) -> list[str]:
    with ledger.reading() as connection:
        return in_name_order(location_list.listed(connection) or Expected(connection).locations(at_ns))


def settle(ledger: Ledger, actor: Actor, record_id: str, revision: int, correction: Correction) -> Entry:
    return settle_piles(ledger, actor, record_id, revision, correction)[0]


def settle_piles(
    ledger: Ledger, actor: Actor, record_id: str, revision: int, correction: Correction
) -> list[Entry]:
    """The record and, for a photo of piles at several locations, a new one for each of the others."""
    with ledger.entering() as connection:
        actor.require(role_to_settle(actor, entries.one(connection, record_id)), "settle this record")
        settled = manual_entries.correct(connection, record_id, revision, actor.name, correction)
        for entry in settled:
            count_lists.close_if_finished(connection, entry.location)
        return settled


def role_to_settle(actor: Actor, entry: Entry) -> Role:
    """A counter may put their own entries right, until someone else has settled them."""
    is_their_own = entry.kind not in (*RIG_LOOKS, Kind.PASSAGE) and entry.rig == entry.author == actor.name
    return Role.COUNTER if is_their_own else Role.CONTROLLER


def as_suggested(case: Case) -> tuple[Observation, ...]:
    """The machine's suggestions as a person's word."""
    if not (case.suggestions or case.entry.looks_empty):
        raise InputError("the quantity is missing")
    _refuse_ranges(case)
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
    if is_one_kind and len(set(all_codes)) == 1 and len(codes) <= 1:
        all_codes = all_codes[:1] * rows
    if not quantities:
        _refuse_ranges(file.case)
    all_quantities: list[int | None] = [*quantities] or [each.pieces for each in suggestions]
    if len(all_codes) != rows or not rows:
        seen = ", ".join(each.observation.name or "something unknown" for each in suggestions)
        raise InputError(f"it shows {seen or 'no item'}; give --item and --quantity once for each item")
    seen_in_each = file.observations if rows == len(suggestions) else [None] * rows
    told = zip(all_codes, all_quantities, seen_in_each, strict=True)
    return tuple(observation for each in told for observation in stated(*each))


def _refuse_ranges(case: Case) -> None:
    if any(each.has_a_range for each in case.suggestions):
        raise InputError("the rig's number is an estimate; give the quantity that you counted (--quantity)")
