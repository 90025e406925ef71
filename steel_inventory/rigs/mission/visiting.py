"""One visit: lower the lift, drive, raise the lift, park and sweep. Nothing here waits for a database."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TypeVar

from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.reasons.base import Cause, Reason, has
from steel_inventory.domain.reasons.missions import MissionReason
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.visits import ParkingPose, Visit, VisitOutcome
from steel_inventory.rigs.arm import Interrupted
from steel_inventory.rigs.mission.interlock import Interlock
from steel_inventory.rigs.mission.ports import Drive, Goal, Lift, Sweeps
from steel_inventory.rigs.mission.settings import MissionSettings
from steel_inventory.rigs.mission.state import Step

_POLL_SEC = 0.02
_CANCEL_SEC = 30.0  # for a goal to end
_CANCEL_AGAIN_SEC = 0.25
_PARK_SEC = 10.0  # for the vehicle's own signal, after it has arrived
_OUTCOMES: dict[Cause, VisitOutcome] = {
    MissionReason.WAY_BLOCKED: VisitOutcome.BLOCKED,
    MissionReason.NO_POSITION: VisitOutcome.FAILED,
    MissionReason.SHELF_OUT_OF_REACH: VisitOutcome.FAILED,
    MissionReason.SWEEP_LOST: VisitOutcome.FAILED,
}
# They would be the same at the next location.
_FAULTS_OF_THE_RIG = (
    MissionReason.NAVIGATION_FAULT,
    MissionReason.LIFT_FAULT,
    MissionReason.SWEEP_LOST,
    MissionReason.NOT_STOWED,
    MissionReason.NEVER_PARKED,
    RigReason.CAMERA_FAULT,
    RigReason.DEVICE_FAULT,
    RigReason.NOT_PARKED,
    RigReason.NOT_STORED,
    RigReason.PROGRAM_FAILED,
)
_End = TypeVar("_End")
WhyStop = Callable[[], Reason | None]


@dataclass(frozen=True)
class VisitEnd:
    outcome: VisitOutcome
    record_id: str = ""
    reasons: tuple[Reason, ...] = ()  # why the location was not seen

    @property
    def fault_of_the_rig(self) -> Reason | None:
        return next((reason for reason in self.reasons if reason.cause in _FAULTS_OF_THE_RIG), None)


class Agv:
    def __init__(
        self, settings: MissionSettings, drive: Drive, lift: Lift, sweeps: Sweeps, interlock: Interlock
    ) -> None:
        self._settings, self._drive, self._lift, self._sweeps = settings, drive, lift, sweeps
        self._interlock = interlock
        self._stands_at: ParkingPose | None = None

    def why_not_ready(self) -> Reason | None:
        """Asking this takes the AGV back from whoever had it while the mission rested."""
        self._interlock.unpark()
        return self._interlock.why_not_move() or self._drive.why_absent() or self._sweeps.why_absent()

    def rest(self) -> None:
        """Others may now drive it, and sweep wherever the vehicle itself says that it is parked."""
        self.lose_its_place()
        if self._settings.vehicle_says_parked:
            self._interlock.park()

    def lose_its_place(self) -> None:
        self._stands_at = None

    def stop_earlier_drives(self) -> None:
        self._drive.cancel_all()

    def lower_the_lift(self, why_stop: WhyStop) -> Reason | None:
        try:
            with _failing_as(MissionReason.LIFT_FAULT):
                self._lift.go_to_travel(self._check(why_stop))
        except Interrupted as interruption:
            return interruption.reason
        return None

    def visit(
        self, visit: Visit, why_stop: WhyStop, why_stop_sweep: WhyStop, on_step: Callable[[Step], None]
    ) -> VisitEnd:
        try:
            self._go_to(visit, why_stop, on_step)
            on_step(Step.SWEEPING)
            end = self._sweep(visit, why_stop_sweep)
        except Interrupted as interruption:
            reason = interruption.reason
            end = VisitEnd(_OUTCOMES.get(reason.cause, VisitOutcome.GIVEN_BACK), reasons=(reason,))
        finally:
            self._interlock.unpark()
        if end.reasons:
            self.lose_its_place()
        return end

    def _go_to(self, visit: Visit, why_stop: WhyStop, on_step: Callable[[Step], None]) -> None:
        if (pose := visit.pose) is None:
            raise Interrupted(MissionReason.NO_POSITION(location=visit.location))
        if not self._lift.reaches(pose.shelf_height_m):
            raise Interrupted(MissionReason.SHELF_OUT_OF_REACH(height_m=pose.shelf_height_m))
        bay = replace(pose, shelf_height_m=0.0)
        if bay != self._stands_at:
            on_step(Step.DRIVING)
            if failure := self.lower_the_lift(why_stop):
                raise Interrupted(failure)
            self._drive_to(bay, why_stop)
            self._stands_at = bay
        self._wait_until_it_stands(why_stop)
        on_step(Step.LIFTING)
        with _failing_as(MissionReason.LIFT_FAULT):
            self._lift.go_to_shelf(pose.shelf_height_m, self._check(why_stop))
        self._check(why_stop)()

    def _drive_to(self, bay: ParkingPose, why_stop: WhyStop) -> None:
        deadline = time.monotonic() + self._settings.drive_timeout_sec

        def why_not_drive() -> Reason | None:
            if not self._lift.is_ready_to_travel():
                return MissionReason.LIFT_FAULT(fault="it is not known to be at its height for travel")
            if time.monotonic() > deadline:
                return MissionReason.WAY_BLOCKED(why="the drive took too long")
            return self._interlock.why_not_move() or why_stop()

        if reason := why_not_drive():
            raise Interrupted(reason)
        with _failing_as(MissionReason.NAVIGATION_FAULT):
            try:
                end, cancelled_for = _follow(self._drive.start(bay), why_not_drive)
            except DeviceError:
                self._drive.cancel_all()  # it may be driving all the same
                raise
        if failure := cancelled_for or end.failure:
            raise Interrupted(failure)

    def _wait_until_it_stands(self, why_stop: WhyStop) -> None:
        deadline = time.monotonic() + _PARK_SEC
        while not self._interlock.vehicle_stands:
            self._check(why_stop)()
            if time.monotonic() > deadline:
                raise Interrupted(MissionReason.NEVER_PARKED())
            time.sleep(_POLL_SEC)

    def _sweep(self, visit: Visit, why_stop: WhyStop) -> VisitEnd:
        deadline = time.monotonic() + self._settings.sweep_timeout_sec

        def why_not_sweep() -> Reason | None:
            is_late = time.monotonic() > deadline
            return MissionReason.SWEEP_LOST(fault="it took too long") if is_late else why_stop()

        self._interlock.park()
        with _failing_as(MissionReason.SWEEP_LOST):
            end, cancelled_for = _follow(self._sweeps.start(visit), why_not_sweep)
        if cancelled_for and has(end.unseen_for, RigReason.CANCELLED, RigReason.RIG_STOPPED):
            raise Interrupted(cancelled_for)
        return VisitEnd(VisitOutcome.SEEN, end.record_id, end.unseen_for)

    def _check(self, why_stop: WhyStop) -> Callable[[], None]:
        def check() -> None:
            if reason := self._interlock.why_not_move() or why_stop():
                raise Interrupted(reason)

        return check


def _follow(goal: Goal[_End], why_cancel: WhyStop) -> tuple[_End, Reason | None]:
    """The goal's end, and why it was cancelled."""
    while (end := goal.end_within(_POLL_SEC)) is None:
        if reason := why_cancel():
            return _cancelled(goal, reason), reason
    return end, None


def _cancelled(goal: Goal[_End], reason: Reason) -> _End:
    """One request may be lost, as when the clock has just stepped back."""
    deadline = time.monotonic() + _CANCEL_SEC
    while time.monotonic() < deadline:
        goal.cancel()
        if (end := goal.end_within(_CANCEL_AGAIN_SEC)) is not None:
            return end
    raise DeviceError(f"it does not end, though it was cancelled because {reason.sentence}")


@contextmanager
def _failing_as(cause: Cause) -> Iterator[None]:
    try:
        yield
    except DeviceError as error:
        raise Interrupted(cause(fault=str(error))) from error
