"""What a location waits for, given its lines and the visits to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from steel_inventory.domain.inspection import Kind
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.visits import VisitReason
from steel_inventory.domain.visits import PlaceState, VisitOutcome
from steel_inventory.ledger.reconciliation.comparison import Comparison
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.storage.entries import Entry
from steel_inventory.ledger.work import looking_again
from steel_inventory.ledger.work.leases import Lease
from steel_inventory.ledger.work.settings import in_ns
from steel_inventory.ledger.work.turns import Turn

_AROUND_A_LOOK_NS = 120 * 10**9  # a movement that is booked this near to it may have been half done


@dataclass(frozen=True)
class Step:
    state: PlaceState
    looks: Sequence[Entry] = ()  # the rigs', without those that failed through a rig's own trouble
    why: Reason | None = None
    rig: str = ""  # that holds it or owes its record; for another visit, the one that should not make it
    due_ns: int = 0
    review_ns: int | None = None  # when it changes by time alone
    is_last_resort: bool = False  # its record may yet come


def next_step(turn: Turn, comparison: Comparison, leases: Sequence[Lease], expected: Expected) -> Step:
    sweeps = [look for look in comparison.looks if look.kind is Kind.SWEEP]
    tried = [sweep for sweep in sweeps if not looking_again.was_called_off(sweep)]
    looks = [sweep for sweep in tried if not looking_again.is_rigs_own_trouble(sweep)]
    if under_way := _under_way(turn, leases, comparison.is_final):
        return replace(under_way, looks=looks)
    if comparison.is_final:
        differs = any(line.needs_attention for line in comparison.lines)
        return Step(PlaceState.DIFFERS if differs else PlaceState.AGREES, looks)

    leases, counted = _since_asked_again(leases, looks)
    failures = [failure for lease in leases if (failure := _failure(turn, lease, sweeps))]
    if why_not := _why_no_more_visits(turn, comparison, counted, failures):
        return Step(PlaceState.FOR_PEOPLE, looks, why_not)
    last_try = next((each for each in reversed(leases) if each.outcome is not VisitOutcome.GIVEN_BACK), None)
    if last_try and (failure := _failure(turn, last_try, sweeps)):
        return replace(failure, looks=looks)
    if not looks:
        return Step(PlaceState.WAITING)
    return _after_a_look(turn, comparison, looks, last_try, expected)


def _under_way(turn: Turn, leases: Sequence[Lease], is_final: bool) -> Step | None:
    for lease in reversed(leases):
        if lease.is_held(turn.now_ns):
            return Step(PlaceState.HELD, rig=lease.rig, review_ns=lease.ends_ns)
        given_up_ns = lease.ends_ns + in_ns(turn.settings.record_wait_s)
        if lease.owes_its_record and turn.now_ns < given_up_ns and not is_final:
            return Step(PlaceState.RECORD_AWAITED, rig=lease.rig, review_ns=given_up_ns)
    return None


def _since_asked_again(
    leases: Sequence[Lease], looks: Sequence[Entry]
) -> tuple[Sequence[Lease], Sequence[Entry]]:
    marks = [index for index, lease in enumerate(leases) if lease.outcome is VisitOutcome.ASKED_AGAIN]
    if not marks:
        return leases, looks
    ids, last_before = [look.id for look in looks], leases[marks[-1]].record_id
    return leases[marks[-1] + 1 :], looks[ids.index(last_before) + 1 :] if last_before in ids else looks


def _failure(turn: Turn, lease: Lease, sweeps: Sequence[Entry]) -> Step | None:
    """What follows if this visit gave no look."""
    again, rig = PlaceState.LOOK_AGAIN, lease.rig
    note = lease.note or "it gave no reason"
    later_ns = lease.ends_ns + in_ns(turn.settings.later_s)
    if lease.outcome is None:
        if any(sweep.rig == rig and sweep.stamp_ns > lease.taken_ns for sweep in sweeps):
            return None  # only its report was lost
        return Step(again, why=VisitReason.LEASE_LAPSED(rig=rig), is_last_resort=True)
    if lease.outcome is VisitOutcome.BLOCKED:
        return Step(again, why=VisitReason.WAY_WAS_BLOCKED(rig=rig, note=note), rig=rig, due_ns=later_ns)
    if lease.outcome is VisitOutcome.GIVEN_BACK:
        return None
    if lease.owes_its_record:
        return Step(again, why=VisitReason.RECORD_NEVER_CAME(rig=rig), is_last_resort=True)
    its_sweep = next((sweep for sweep in sweeps if sweep.id == lease.record_id), None)
    if lease.outcome is VisitOutcome.SEEN and its_sweep is None:
        return Step(again, why=VisitReason.RECORD_DOES_NOT_COUNT(rig=rig), rig=rig, due_ns=lease.ends_ns)
    if its_sweep is None or (
        looking_again.is_rigs_own_trouble(its_sweep) and not looking_again.was_called_off(its_sweep)
    ):
        note = its_sweep.reasons[0].sentence if its_sweep else note
        return Step(again, why=VisitReason.RIG_COULD_NOT(rig=rig, note=note), rig=rig, due_ns=lease.ends_ns)
    return None


def _why_no_more_visits(
    turn: Turn, comparison: Comparison, looks: Sequence[Entry], failures: Sequence[Step]
) -> Reason | None:
    if len(looks) >= turn.settings.most_looks:
        return VisitReason.LOOKS_USED_UP(looks=len(looks))
    if len(failures) >= turn.settings.most_failures and (why := failures[-1].why):
        return VisitReason.VISITS_FAILED(visits=len(failures), why=why.sentence)
    open_lines = [line for line in comparison.lines if not line.final]
    return looking_again.why_not_again(open_lines, looks) if looks else None


def _after_a_look(
    turn: Turn, comparison: Comparison, looks: Sequence[Entry], last_try: Lease | None, expected: Expected
) -> Step:
    last = looks[-1]
    before, during, after = (
        expected.at(last.location, last.stamp_ns + side * _AROUND_A_LOOK_NS) for side in (-1, 0, 1)
    )
    open_lines = [line for line in comparison.lines if not line.final]
    why = looking_again.why_again(open_lines, last, stock_moved=not before == during == after)
    looked_ns = last_try.ends_ns if last_try else min(last.stamp_ns, turn.now_ns)
    wait_ns = in_ns(turn.settings.later_s) if why.cause is VisitReason.MOVED_DURING_LOOK else 0
    rig = last_try.rig if last_try and last_try.record_id == last.id else last.rig
    return Step(PlaceState.LOOK_AGAIN, looks, why, rig, due_ns=min(looked_ns, turn.now_ns) + wait_ns)
