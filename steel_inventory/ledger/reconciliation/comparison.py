"""One location's counts, compared with the stock that was expected at the moment of each.

A line is final when one of these holds, and no later look has put it in doubt:
1. A person gave the count.
2. A rig counted every piece, and agrees with the book.
3. Two counts in a row, each of every piece, show the same difference, and both read the location's label.
4. A rig's estimate has the book in its range, and the whole range is within the item's tolerance.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from steel_inventory.domain.observation import Quantity
from steel_inventory.domain.reasons.base import Reason, sentences
from steel_inventory.domain.reasons.labels import LabelReason
from steel_inventory.domain.reasons.lines import LineReason
from steel_inventory.domain.status import Status
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation.counts import Count
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.lines import Finding, Line
from steel_inventory.ledger.reconciliation.standing import Standing
from steel_inventory.ledger.storage.entries import Entry

_REASONS_SHOWN = 2


@dataclass(frozen=True)
class Comparison:
    lines: list[Line]
    open_doubts: list[Entry]
    looks: Sequence[Entry]

    @staticmethod
    def of_nothing(location: str) -> "Comparison":
        """Of a location where nothing is expected, and nobody has looked."""
        return Comparison([_nothing_seen(location)], [], ())

    @cached_property
    def is_final(self) -> bool:
        return all(line.final for line in self.lines)

    @property
    def needs_every_view(self) -> bool:
        """Key pictures are evidence enough only where rigs alone have agreed with the book."""
        return any(line.needs_attention or line.by_a_person for line in self.lines)

    def unsettled(self) -> list[tuple[Entry, list[Reason]]]:
        """The rigs' records that wait for a person, oldest first, each with what its lines add to it."""
        doubts = {doubt.id for doubt in self.open_doubts}
        reasons: dict[str, list[Reason]] = {record: [] for record in doubts}
        for line in (line for line in self.lines if not line.final):
            is_news = (
                r for r in line.reasons if line.record not in doubts or r.cause is LineReason.PERSON_FOUND
            )
            reasons.setdefault(line.record, []).extend(is_news)
        return [
            (look, reasons[look.id]) for look in self.looks if look.id in reasons and not look.is_by_a_person
        ]


def compare(
    location: str, looks: Sequence[Entry], expected: Expected, catalogue: Catalogue, unseen_at_ns: int
) -> Comparison:
    """`looks` are oldest first. Where there is none, the stock at `unseen_at_ns` is what was not seen."""
    standing = Standing(catalogue)
    for look in looks:
        standing.take(look, expected.at(location, look.stamp_ns))
    counts = [count for count in standing.counts.values() if not _is_outdated_nothing(count, standing)]

    lines = []
    for count in counts:
        line = _counted_line(location, count, _missing_beside(count, standing), catalogue)
        line = _with_book_unit(_with_dispute(_with_miss(line, count), count), expected)
        lines.append(_with_later_doubt(line, count, standing.doubt_about(count)))

    latest_ns = max((count.look.stamp_ns for count in standing.counts.values()), default=unseen_at_ns)
    uncounted = [
        _uncounted_line(location, code, pieces, counts)
        for code, pieces in sorted(expected.at(location, latest_ns).items())
        if code not in standing.counts
    ]
    if uncounted:
        lines = [line for line in lines if line.item or not line.final]
    elif not lines:
        uncounted = [_nothing_seen(location)]
    lines += [_with_why_unseen(line, standing.open_doubts) for line in uncounted]
    lines = [line.noting(LineReason.NEGATIVE_STOCK()) if line.expected < 0 else line for line in lines]
    return Comparison(lines, standing.open_doubts, looks)


def _nothing_seen(location: str) -> Line:
    return Line(location, None, 0, None, Finding.NOT_SEEN)


def _is_outdated_nothing(count: Count, standing: Standing) -> bool:
    return count.code is None and count.look.is_empty and len(standing.counts) > 1


def _missing_beside(count: Count, standing: Standing) -> list[str]:
    """The booked codes that were not found where this was."""
    if count.look.is_empty or any(other.look.is_empty for other in standing.counts.values()):
        return []
    return [code for code in count.booked if code not in standing.counts or standing.counts[code].pieces == 0]


def _counted_line(location: str, count: Count, missing: list[str], catalogue: Catalogue) -> Line:
    finding = _finding(count, missing)
    if count.naming.question:
        final, why = False, [count.naming.question]
    elif count.quantity is None:
        final, why = False, [LineReason.NOT_COUNTED()]
    elif count.is_estimate:
        final, reason = _estimate_closes(
            count.quantity, count.expected, catalogue.tolerance_percent(count.code)
        )
        finding, why = Finding.AGREES if final else finding, [reason]
    elif count.look.is_by_a_person or finding is Finding.AGREES:
        final, why = True, []
    elif count.is_repeated:
        final, why = True, [LineReason.RECOUNT_AGREES()]
    elif not count.is_at_a_proven_place:
        final, why = False, [LabelReason.NO_LABEL_READ()]
    else:
        final, why = False, [LineReason.NEEDS_SECOND_LOOK()]
    if finding is Finding.WRONG_ITEM:
        why.insert(0, LineReason.BOOKED_HERE(codes=missing))

    estimate = count.quantity if count.is_estimate else None
    return Line(
        location,
        count.code,
        count.expected,
        count.pieces,
        finding,
        final,
        assumed=count.naming.assumed,
        reasons=tuple(why),
        counted_ns=count.look.stamp_ns,
        counted_by=count.look.author,
        record=count.look.id,
        low=estimate.low if estimate else None,
        high=estimate.high if estimate else None,
        by_a_person=count.look.is_by_a_person,
        records=(*count.earlier_bundles, count.look.id),
    )


def _finding(count: Count, missing: list[str]) -> Finding:
    if count.naming.is_one_of_several and count.booked:
        return Finding.NOT_COUNTED
    if count.code is not None and not count.expected and count.pieces != 0:
        return Finding.WRONG_ITEM if missing else Finding.UNEXPECTED
    if count.quantity is None:
        return Finding.NOT_COUNTED
    if count.quantity.high < count.expected:
        return Finding.SHORT
    if count.quantity.low > count.expected:
        return Finding.OVER
    return Finding.NOT_COUNTED if count.is_estimate else Finding.AGREES


def _estimate_closes(estimate: Quantity, book: int, tolerance_percent: float) -> tuple[bool, Reason]:
    span = {"low": estimate.low, "high": estimate.high}
    if not estimate.low <= book <= estimate.high:
        return False, LineReason.ESTIMATE_DIFFERS(**span)
    farthest_from_the_book = max(book - estimate.low, estimate.high - book)
    if 100 * farthest_from_the_book > tolerance_percent * book:
        return False, LineReason.ESTIMATE_TOO_WIDE(**span, tolerance=tolerance_percent)
    return True, LineReason.ESTIMATE_AGREES(**span)


def _with_miss(line: Line, count: Count) -> Line:
    if count.missed_by is None:
        return line
    return replace(line, final=False, reasons=(LineReason.NOT_FOUND_AGAIN(code=count.code),))


def _with_dispute(line: Line, count: Count) -> Line:
    if (rigs := count.disputed_by) is None:
        return line
    is_other_item = rigs.pieces is None or rigs.code != count.code
    found = f"{rigs.code} here" if is_other_item else str(rigs.pieces)
    dispute = LineReason.RIG_DISAGREES(
        rig=rigs.look.rig, found=found, author=count.look.author, pieces=count.pieces
    )
    return replace(line.noting(dispute), final=False, record=rigs.look.id)


def _with_book_unit(line: Line, expected: Expected) -> Line:
    """A difference of one piece may come from rounding a weight."""
    if line.finding in (Finding.SHORT, Finding.OVER):
        for booked in expected.lines(line.location, line.counted_ns or 0):
            if booked.code == line.item and booked.converted_from:
                return line.noting(LineReason.BOOKED_AS(amount=booked.converted_from))
    return line


def _with_later_doubt(line: Line, count: Count, doubt: Entry | None) -> Line:
    if doubt is None:
        return line
    reason = LineReason.LATER_LOOK_AWAITS_REVIEW(why=_why(doubt))
    return replace(line, final=False, reasons=(reason, *_persons_difference(count)), record=doubt.id)


def _persons_difference(count: Count) -> list[Reason]:
    if not (count.look.is_by_a_person and count.difference):
        return []
    return [LineReason.PERSON_FOUND(author=count.look.author, pieces=count.pieces, code=count.code)]


def _uncounted_line(location: str, code: str, expected: int, counts: Sequence[Count]) -> Line:
    """Seeing something else is not a count of zero: the booked item may lie beneath it."""
    line = Line(location, code, expected, None, Finding.NOT_SEEN)
    others = [count for count in counts if count.code and not count.expected and count.pieces != 0]
    if not others:
        return line
    other = others[-1]
    line = replace(line, counted_ns=other.look.stamp_ns)
    if other.naming.is_one_of_several and other.naming.question:
        return replace(line.noting(other.naming.question), finding=Finding.NOT_COUNTED, record=other.look.id)
    # It names no record: that of the other item would invite a count which overwrites it.
    found_instead = LineReason.FOUND_INSTEAD(found=other.code, code=code)
    return replace(line.noting(found_instead), finding=Finding.WRONG_ITEM)


def _with_why_unseen(line: Line, open_doubts: Sequence[Entry]) -> Line:
    if not open_doubts:
        return line
    doubt = open_doubts[-1]
    if doubt.status is not Status.MANUAL_CHECK:
        return replace(line, reasons=(LineReason.AWAITS_REVIEW(why=_why(doubt)),), record=doubt.id)
    if line.finding is Finding.NOT_SEEN:
        return replace(line, reasons=(LineReason.COULD_NOT_BE_SEEN(why=_why(doubt)),), record=doubt.id)
    return line


def _why(doubt: Entry) -> str:
    return "; ".join(sentences(doubt.reasons[:_REASONS_SHOWN])) or "the rig gave no reason"
