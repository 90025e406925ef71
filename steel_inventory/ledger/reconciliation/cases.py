"""A record as a person gets it to settle: the machine's suggestion beside the book."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from steel_inventory.domain.inspection import Kind
from steel_inventory.domain.observation import Basis, Observation
from steel_inventory.domain.reasons.base import Reason, distinct, has
from steel_inventory.domain.reasons.lines import LineReason
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.status import Status
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation import passages
from steel_inventory.ledger.reconciliation.counts import counts_in
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.naming import name
from steel_inventory.ledger.storage.entries import Entry


@dataclass(frozen=True)
class Suggestion:
    observation: Observation
    code: str | None
    pieces: int | None
    assumed: bool = False

    @property
    def has_a_range(self) -> bool:
        """Such a number must not become a person's exact count without that person giving it."""
        quantity = self.observation.quantity
        return quantity is not None and (quantity.low != quantity.high or quantity.basis is Basis.ESTIMATED)


@dataclass(frozen=True)
class Case:
    entry: Entry
    suggestions: tuple[Suggestion, ...]  # one for each observation; none for a place that looks empty
    booked: dict[str, int]
    reasons: tuple[Reason, ...]
    has_a_question: bool = False  # about which code it is

    @property
    def suggested_stock(self) -> dict[str, int] | None:
        """Pieces by code, if all that was seen has a code and a number."""
        is_complete = all(each.code and each.pieces is not None for each in self.suggestions)
        if not is_complete or not (self.suggestions or self.entry.looks_empty):
            return None
        stock = Counter[str]()
        for each in self.suggestions:
            stock[each.code or ""] += each.pieces or 0
        return dict(+stock)

    @property
    def agrees_with_the_book(self) -> bool:
        """Whether it may be confirmed together with others, without a look of its own."""
        return (
            self.entry.kind is not Kind.PASSAGE
            and self.entry.status is Status.REVIEW
            and not self.has_a_question
            and not self.disputes_a_person
            and not has(self.reasons, *_NOT_ONE_KNOWN_ITEM)
            and not any(each.has_a_range for each in self.suggestions)
            and self.suggested_stock == self.booked
        )

    @property
    def disputes_a_person(self) -> bool:
        return has(self.reasons, LineReason.RIG_DISAGREES, LineReason.PERSON_FOUND)

    @property
    def at_stake(self) -> int:
        """The difference from the book in pieces or, without a number, all that is booked."""
        all_booked = sum(map(abs, self.booked.values()))
        if (stock := self.suggested_stock) is None:
            return max(all_booked, sum(each.pieces or 0 for each in self.suggestions))
        if stock.keys() & self.booked.keys():
            return sum(abs(pieces - self.booked.get(code, 0)) for code, pieces in stock.items())
        return max(all_booked, sum(stock.values()))


_NOT_ONE_KNOWN_ITEM = (RigReason.MIXED, RigReason.PARTLY_UNKNOWN, RigReason.BARS_NOT_RECOGNISED)


def case_of(entry: Entry, expected: Expected, catalogue: Catalogue, why_open: Sequence[Reason] = ()) -> Case:
    if entry.kind is Kind.PASSAGE:
        loads = passages.what_passed(entry, catalogue)
        suggestions = [
            Suggestion(seen, load.code, load.pieces)
            for seen, load in zip(entry.observations, loads, strict=True)
        ]
        questions = [load.question for load in loads if load.question and entry.item]
        return Case(entry, tuple(suggestions), {}, distinct([*entry.reasons, *questions]), bool(questions))

    booked = expected.at(entry.location, entry.stamp_ns) if entry.location else {}
    if entry.looks_empty:
        return Case(entry, (), booked, distinct([*entry.reasons, *why_open]))
    namings = [name(seen, catalogue, booked) for seen in entry.observations]
    suggestions = [
        Suggestion(seen, naming.code, seen.count, naming.assumed)
        for seen, naming in zip(entry.observations, namings, strict=True)
    ]
    counts = counts_in(entry, booked, catalogue)
    questions = [count.naming.question for count in counts if count.naming.question]
    reasons = distinct([*entry.reasons, *questions, *why_open])
    return Case(entry, tuple(suggestions), booked, reasons, bool(questions))
