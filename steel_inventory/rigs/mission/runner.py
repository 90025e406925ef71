"""Visit after visit, until the work list has no more. Any thread may start, pause, resume or cancel."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.reasons.base import Reason, has, sentences
from steel_inventory.domain.reasons.missions import MissionReason
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.visits import Offer, Visit, VisitOutcome
from steel_inventory.rigs.mission.lease import renewing
from steel_inventory.rigs.mission.ports import WorkList
from steel_inventory.rigs.mission.settings import MissionSettings
from steel_inventory.rigs.mission.state import KeptOrders, MissionState, Orders, Step
from steel_inventory.rigs.mission.visiting import Agv, VisitEnd

_POLL_SEC, _REST_SEC = 0.02, 0.2
_HELD_AFTER_SEC = 1.0  # a shorter wait for the stowed heartbeat is usual
_AFTER_A_FAULT_SEC = 1.0
_ON_DUTY_SEC = 10.0  # between two requests for work while there is none


@dataclass
class _Job:
    orders: Orders
    paused_for: Reason | None = None
    is_cancelled: bool = False
    faults_in_a_row: int = 0
    end: Future[MissionState] = field(default_factory=Future)


class Mission:
    def __init__(
        self,
        settings: MissionSettings,
        agv: Agv,
        work: WorkList,
        kept: KeptOrders,
        stopping: threading.Event,
        on_state: Callable[[MissionState], None],
        warn: Callable[[str], None],
    ) -> None:
        self._settings, self._agv, self._work, self._kept = settings, agv, work, kept
        self._stopping, self._on_state, self._warn = stopping, on_state, warn
        self._commanding = threading.Lock()
        self._unreported: tuple[Visit, VisitEnd] | None = None
        self.state = MissionState()
        orders, was_paused = kept.read()
        waits = was_paused or not settings.resumes_after_restart
        self._job = _Job(orders, MissionReason.RESTARTED() if waits else None) if orders else None
        self._may_be_driving = orders is not None and not was_paused

    def why_refuse(self, orders: Orders) -> str:
        job = self._job
        is_busy = job is not None and (job.orders != orders or job.is_cancelled)
        return "another mission has not ended; cancel it first" if is_busy else ""

    def start(self, orders: Orders) -> Future[MissionState]:
        """Its last state. The same orders again join the mission that runs, and do not end a pause."""
        with self._commanding:
            if refusal := self.why_refuse(orders):
                raise InputError(refusal)
            if self._job is None:
                with self._despite_the_disk():
                    self._kept.keep(orders)
                self._job = _Job(orders)
            return self._job.end

    def pause(self, reason: Reason | None = None) -> None:
        """A drive or a move of the lift stops at once. A sweep is finished."""
        with self._commanded() as job:
            job.paused_for = job.paused_for or reason or MissionReason.MISSION_PAUSED()
            self._kept.note_paused(True)

    def resume(self) -> None:
        with self._commanded() as job:
            job.paused_for, job.faults_in_a_row = None, 0
            self._kept.note_paused(False)

    def cancel(self) -> None:
        with self._commanded() as job:
            job.is_cancelled = True
            self._kept.forget()

    def run(self) -> None:
        """Until `stopping` is set. A mission that is cut short by that goes on after the next start."""
        if self._may_be_driving:
            self._agv.stop_earlier_drives()
        while not self._stopping.is_set():
            if job := self._job:
                self._carry_out(job)
            else:
                self._agv.rest()
                self._on_state(self.state)
                self._stopping.wait(_REST_SEC)

    def _carry_out(self, job: _Job) -> None:
        self.state = MissionState(stock_take=job.orders.stock_take)
        self._show(Step.WAITING)
        try:
            while not (reason := self._why_end(job)) and self._goes_on(job):
                pass
        except InputError as error:
            reason = MissionReason.MISSION_REFUSED(error=str(error))
        with suppress(OSError):
            self._report()
        self._show(Step.IDLE, reason)
        with self._commanding:
            if not (reason and reason.cause is RigReason.RIG_STOPPED):
                with self._despite_the_disk():
                    self._kept.forget()
            self._job = None
        job.end.set_result(self.state)

    def _goes_on(self, job: _Job) -> bool:
        """One visit or one wait."""
        try:
            self._report()
            if job.paused_for:
                self._rest(job)
            elif self._becomes_ready(job):
                return self._take_up(self._work.take_next(job.orders.stock_take), job)
        except OSError as error:
            if job.paused_for:
                self._rest(job)
            else:
                self._show(Step.HELD, MissionReason.NO_WORK_LIST(error=str(error)))
                self._wait(job, _AFTER_A_FAULT_SEC)
        return True

    def _take_up(self, offer: Offer, job: _Job) -> bool:
        if offer.visit:
            self._visit(offer.visit, job)
            return True
        self._note_progress()
        self._agv.lose_its_place()
        failure = self._agv.lower_the_lift(lambda: self._why_stop(job))
        if self._why_stop(job):
            return True
        if failure:
            self._after_a_fault(failure, job)
            return True
        if offer.is_all_done and not job.orders.stays_on_duty:
            return False
        self._show(Step.WAITING)
        self._wait(job, _ON_DUTY_SEC if offer.ask_again_s is None else offer.ask_again_s)
        return True

    def _visit(self, visit: Visit, job: _Job) -> None:
        self.state = replace(self.state, stock_take=visit.take)
        if not self.state.locations:
            self._note_progress()
        with renewing(self._work, visit) as is_withdrawn:
            end = self._agv.visit(
                visit,
                lambda: MissionReason.VISIT_WITHDRAWN() if is_withdrawn.is_set() else self._why_stop(job),
                lambda: self._why_end(job),
                lambda step: self._show(step, location=visit.location),
            )
        self._unreported = visit, end
        self.state = replace(
            self.state,
            sweeps=self.state.sweeps + (end.outcome is VisitOutcome.SEEN),
            not_reached=self.state.not_reached + (end.outcome is VisitOutcome.BLOCKED),
        )
        if end.outcome is not VisitOutcome.SEEN and not self._why_stop(job):
            self._warn(f"{visit.location}: {end.reasons[0].sentence}")
        if has(end.reasons, MissionReason.DRIVE_CANCELLED):
            self.pause(MissionReason.DRIVE_CANCELLED())
        if fault := end.fault_of_the_rig:
            self._after_a_fault(fault, job)
        elif end.outcome is VisitOutcome.SEEN:
            job.faults_in_a_row = 0

    def _after_a_fault(self, fault: Reason, job: _Job) -> None:
        """A broken rig must not use up the visits of every location."""
        job.faults_in_a_row += 1
        if job.faults_in_a_row >= self._settings.max_faults_in_a_row:
            self.pause(MissionReason.FAULTS_IN_A_ROW(visits=job.faults_in_a_row, last=fault.sentence))
        else:
            self._show(Step.HELD, fault)
            self._wait(job, _AFTER_A_FAULT_SEC)

    def _report(self) -> None:
        if self._unreported:
            visit, end = self._unreported
            try:
                self._work.report(visit, end.outcome, end.record_id, "; ".join(sentences(end.reasons)))
            except InputError as error:
                self._warn(f"the work list did not take the visit to {visit.location}: {error}")
            self._unreported = None
            self._note_progress()

    def _note_progress(self) -> None:
        with suppress(InputError):  # no stock-take is running any more
            done, locations = self._work.progress(self.state.stock_take)
            self.state = replace(self.state, locations_done=done, locations=locations)

    def _becomes_ready(self, job: _Job) -> bool:
        """No work is taken until then, so a rig that is stuck holds no location."""
        since = time.monotonic()
        while reason := self._agv.why_not_ready():
            if self._why_stop(job):
                return False
            if time.monotonic() - since > _HELD_AFTER_SEC:
                self._agv.lose_its_place()
                self._show(Step.HELD, reason)
            time.sleep(_POLL_SEC)
        return True

    def _rest(self, job: _Job) -> None:
        self._agv.rest()
        self._show(Step.PAUSED, job.paused_for)
        self._stopping.wait(_REST_SEC)

    def _wait(self, job: _Job, seconds: float) -> None:
        self._agv.lose_its_place()
        deadline = time.monotonic() + seconds
        while not self._why_stop(job) and time.monotonic() < deadline:
            time.sleep(_REST_SEC)

    def _why_end(self, job: _Job) -> Reason | None:
        if job.is_cancelled:
            return MissionReason.MISSION_CANCELLED()
        return RigReason.RIG_STOPPED() if self._stopping.is_set() else None

    def _why_stop(self, job: _Job) -> Reason | None:
        return self._why_end(job) or job.paused_for

    def _show(self, step: Step, reason: Reason | None = None, location: str = "") -> None:
        self.state = replace(self.state, step=step, reason=reason, location=location)
        self._on_state(self.state)

    @contextmanager
    def _commanded(self) -> Iterator[_Job]:
        with self._commanding:
            if self._job is None:
                raise InputError("no mission is running")
            with self._despite_the_disk():
                yield self._job

    @contextmanager
    def _despite_the_disk(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._warn(f"after a restart, the rig will not know of this: {error}")
