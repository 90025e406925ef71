"""One location's looks within a period, compared with what was expected at the moment of each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from steel_inventory.ledger.importing.catalogue import Catalogue, Naming
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.storage.entries import DOUBTS, ITEM_BY_ITEM, Entry

Finding = Literal["agrees", "short", "over", "wrong_item", "unexpected", "not_counted", "not_seen"]
_NEEDS_A_SECOND_LOOK = "needs a recount or a person's confirmation"


@dataclass(frozen=True)
class Line:
    location: str
    item: str | None
    expected: int
    quantity: int | None  # as counted
    finding: Finding
    final: bool
    assumed: bool = False  # several codes fit what was seen, and this one is booked here
    note: str = ""
    counted_ns: int | None = None
    counted_by: str = ""
    record: str = ""

    @property
    def difference(self) -> int | None:
        return None if self.quantity is None else self.quantity - self.expected


@dataclass(frozen=True)
class _Sighting:
    look: Entry
    naming: Naming
    booked: Mapping[str, int]
    repeated: bool = False

    @property
    def code(self) -> str | None:
        """None for an empty location."""
        return None if self.look.is_empty else self.naming.code or self.look.item

    @property
    def differences(self) -> tuple[str | None, object]:
        if self.look.is_empty:
            return None, self.booked
        quantity = self.look.quantity
        return self.code, None if quantity is None else quantity - self.booked.get(self.code or "", 0)


def compare(
    location: str, looks: Sequence[Entry], expected: Expected, catalogue: Catalogue, unseen_at_ns: int
) -> list[Line]:
    """`looks` are oldest first. Where there is none, the stock at `unseen_at_ns` is what was not seen."""
    standing: dict[str | None, _Sighting] = {}
    doubt = None
    for look in looks:
        if look.status in DOUBTS:
            doubt = look
        else:
            booked = expected.at(location, look.at_ns)
            standing = _after(standing, _Sighting(look, catalogue.name(look, booked), booked))
            if doubt and _answers(look, doubt, standing, booked):
                doubt = None

    latest_ns = max((each.look.at_ns for each in standing.values()), default=unseen_at_ns)
    booked = expected.at(location, latest_ns)
    strangers = [
        each
        for code, each in standing.items()
        if code and code not in each.booked and each.look.quantity != 0
    ]
    unseen = {code: quantity for code, quantity in sorted(booked.items()) if code not in standing}
    lines = []
    for code, sighting in standing.items():
        if code is None:
            gone: list[str | None] = [each for each in sorted(sighting.booked) if each not in standing]
            lines += [
                _line(location, each, sighting, 0, ()) for each in gone or [None] * (len(standing) == 1)
            ]
            unseen = {each: quantity for each, quantity in unseen.items() if each not in gone}
        else:
            missed = [
                each for each in sighting.booked if each not in standing or standing[each].look.quantity == 0
            ]
            lines.append(
                _line(
                    location, code, sighting, sighting.look.quantity, missed if None not in standing else ()
                )
            )
    lines += [_unseen(location, code, quantity, strangers) for code, quantity in unseen.items()]
    lines = lines or [Line(location, None, 0, None, "not_seen", final=False)]
    return [_with_doubt(_with_unit(line, expected, latest_ns), doubt) for line in lines]


def _answers(
    look: Entry, doubt: Entry, standing: Mapping[str | None, _Sighting], booked: Mapping[str, int]
) -> bool:
    """It takes a count of the whole location, or of every item that is booked there."""
    if look.quantity is None:
        return doubt.status == "manual_check"
    recounted = {code for code, each in standing.items() if each.look.at_ns > doubt.at_ns}
    return look.kind not in ITEM_BY_ITEM or look.is_empty or recounted >= booked.keys()


def _after(standing: dict[str | None, _Sighting], new: _Sighting) -> dict[str | None, _Sighting]:
    """A recount replaces the earlier count. Other items that may share the location keep theirs."""
    earlier = standing.get(new.code)
    if earlier and new.look.quantity is None and earlier.look.quantity:
        return standing
    new = replace(new, repeated=earlier is not None and earlier.differences == new.differences)
    is_news = new.code not in new.booked and new.code not in standing
    if new.code is None or (is_news and not new.look.is_by_a_person):
        return {new.code: new}
    if new.look.kind in ITEM_BY_ITEM:
        return standing | {new.code: new}
    kept = {code: old for code, old in standing.items() if old.look.is_by_a_person or code in old.booked}
    return kept | {new.code: new}


def _line(
    location: str, code: str | None, seen: _Sighting, quantity: int | None, missed: Sequence[str]
) -> Line:
    look, expected = seen.look, seen.booked.get(code or "", 0)
    finding: Finding
    if seen.naming.is_one_of_several and seen.booked:
        finding = "not_counted"
    elif code is not None and not expected and quantity != 0:
        finding = "wrong_item" if missed else "unexpected"
    elif quantity is None:
        finding = "not_counted"
    else:
        finding = "agrees" if quantity == expected else "short" if quantity < expected else "over"
    trusted = look.is_by_a_person or finding == "agrees" or seen.repeated
    notes = [f"{', '.join(missed)} is booked here"] if finding == "wrong_item" else []
    if seen.naming.question:
        notes.append(seen.naming.question)
    elif quantity is None:
        notes.append("identified, but not counted")
    elif not trusted:
        notes.append(_NEEDS_A_SECOND_LOOK)
    elif finding != "agrees" and not look.is_by_a_person:
        notes.append("a recount found the same")
    final = trusted and quantity is not None and not seen.naming.question
    by = look.settled_by or look.source
    return Line(
        location,
        code,
        expected,
        quantity,
        finding,
        final,
        seen.naming.assumed,
        "; ".join(notes),
        look.at_ns,
        by,
        look.id,
    )


def _unseen(location: str, code: str, expected: int, strangers: Sequence[_Sighting]) -> Line:
    """Seeing something else is not a count of zero: the booked item may lie beneath it."""
    line = Line(location, code, expected, None, "not_seen", final=False)
    if not strangers:
        return line
    other = strangers[-1]
    line = replace(line, counted_ns=other.look.at_ns, record=other.look.id)
    if other.naming.is_one_of_several:
        return replace(line, finding="not_counted", note=other.naming.question)
    return replace(
        line, finding="wrong_item", note=f"{other.code} was found instead; enter a count of {code}, even 0"
    )


def _with_unit(line: Line, expected: Expected, at_ns: int) -> Line:
    if line.finding in ("short", "over"):
        for booked in expected.lines(line.location, line.counted_ns or at_ns):
            if booked.code == line.item and booked.converted_from:
                return replace(
                    line, note="; ".join(filter(None, [line.note, f"booked as {booked.converted_from}"]))
                )
    return line


def _with_doubt(line: Line, doubt: Entry | None) -> Line:
    """A failed look takes nothing from an earlier count. One that saw something doubtful does."""
    if doubt is None or (doubt.status == "manual_check" and line.finding != "not_seen"):
        return line
    if line.quantity is not None and (line.counted_ns or 0) > doubt.at_ns:
        return line
    why = "could not be seen" if doubt.status == "manual_check" else "awaits review"
    note = f"{'' if line.finding == 'not_seen' else 'a later look '}{why}: {'; '.join(doubt.reasons[:2])}"
    return replace(line, final=False, note=note, record=doubt.id)
