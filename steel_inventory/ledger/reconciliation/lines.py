"""A line of a stock-take: one item at one location."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from steel_inventory.domain.reasons.base import Reason, has, sentences
from steel_inventory.domain.reasons.lines import LineReason
from steel_inventory.domain.status import Word

_NOT_NAMED = (LineReason.NO_CODE, LineReason.NO_CODE_FITS, LineReason.SEVERAL_CODES_FIT)


class Finding(Word):
    AGREES = "agrees"
    SHORT = "short"
    OVER = "over"
    WRONG_ITEM = "wrong_item"  # something else lies where this is booked, or the reverse
    UNEXPECTED = "unexpected"  # not booked here, with nothing missing in its place
    NOT_COUNTED = "not_counted"  # identified, but without a number that will do, or without a code
    NOT_SEEN = "not_seen"


@dataclass(frozen=True)
class Line:
    location: str
    item: str | None
    expected: int
    quantity: int | None  # as counted or estimated
    finding: Finding
    final: bool = False
    assumed: bool = False  # several codes fit what was seen, and this one is booked here
    reasons: tuple[Reason, ...] = ()
    counted_ns: int | None = None
    counted_by: str = ""
    record: str = ""  # the one to look at first; none for an item that no look has found
    low: int | None = None  # the range of an estimate
    high: int | None = None
    by_a_person: bool = False
    records: tuple[str, ...] = ()  # those whose numbers add up to its quantity

    @property
    def difference(self) -> int | None:
        """An estimate never posts one."""
        if self.finding is Finding.AGREES:
            return 0
        return None if self.quantity is None or self.low is not None else self.quantity - self.expected

    @property
    def note(self) -> str:
        return "; ".join(sentences(self.reasons))

    @property
    def needs_attention(self) -> bool:
        return self.finding is not Finding.AGREES or not self.final

    @property
    def is_of_a_code(self) -> bool:
        """Otherwise its item is only the cameras' name for something that a person must name."""
        return self.item is not None and (self.expected != 0 or not has(self.reasons, *_NOT_NAMED))

    @property
    def is_seen_only_in_doubt(self) -> bool:
        return self.finding is Finding.NOT_SEEN and has(self.reasons, LineReason.AWAITS_REVIEW)

    @property
    def is_closed_by_rigs(self) -> bool:
        return self.final and not self.by_a_person

    def noting(self, reason: Reason) -> "Line":
        return replace(self, reasons=(*self.reasons, reason))


@dataclass(frozen=True)
class Coverage:
    locations: int
    seen: int
    final: int

    @staticmethod
    def of(lines: Sequence[Line]) -> "Coverage":
        lines = [line for line in lines if line.location]
        everywhere = {line.location for line in lines}
        seen = {line.location for line in lines if line.finding is not Finding.NOT_SEEN}
        not_final = {line.location for line in lines if not line.final}
        return Coverage(len(everywhere), len(seen), len(everywhere - not_final))
