"""How each rig is, from its latest report."""

from collections.abc import Iterator
from dataclasses import dataclass

from steel_inventory.domain.fleet import ModelInUse, ModelKind, RigReport
from steel_inventory.domain.roles import Actor, Role
from steel_inventory.domain.status import Word
from steel_inventory.ledger.fleet import models, reports
from steel_inventory.ledger.fleet.models import Model
from steel_inventory.ledger.reconciliation.places import in_name_order
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.entries import COLUMNS, Entry

SILENT_AFTER_SEC = 60
_CLOCK_OFF_SEC = 10  # a report may be some seconds on its way


class RigHealth(Word):
    READY = "ready"
    WARNING = "warning"  # it works, but something needs attention
    NOT_READY = "not_ready"  # a part of it cannot work
    SILENT = "silent"  # it did not say that it would stop
    STOPPED = "stopped"


@dataclass(frozen=True)
class RigStatus:
    report: RigReport
    heard_ns: int
    silent_sec: float
    released: dict[ModelKind, Model]
    last_record: Entry | None

    @property
    def health(self) -> RigHealth:
        if self.report.has_stopped:
            return RigHealth.STOPPED
        if self.silent_sec > SILENT_AFTER_SEC:
            return RigHealth.SILENT
        if self.report.lacking:
            return RigHealth.NOT_READY
        return RigHealth.WARNING if self.remarks else RigHealth.READY

    @property
    def is_in_contact(self) -> bool:
        return self.health not in (RigHealth.SILENT, RigHealth.STOPPED)

    @property
    def behind(self) -> list[ModelKind]:
        return [model.kind for model in self.report.models if self.is_behind(model)]

    @property
    def clock_ahead_sec(self) -> float:
        return (self.report.sent_ns - self.heard_ns) / 1e9

    @property
    def remarks(self) -> list[str]:
        """As of its last report."""
        lacking = () if self.report.has_stopped else self.report.lacking.items()
        return [*(f"{part}: {why}" for part, why in lacking), *self.report.problems, *self._warnings()]

    def is_behind(self, model: ModelInUse) -> bool:
        """Whether it has yet to change to what is released, or back to its own."""
        released = self.released.get(model.kind)
        return self.report.takes_releases and (model.hash != released.hash if released else model.is_released)

    def _warnings(self) -> Iterator[str]:
        for model in self.report.models:
            if model.problem:
                refused = model.refused or "its own"
                yield f"it keeps the {model.kind} {model.hash}, as {refused} cannot be used: {model.problem}"
        if abs(ahead := self.clock_ahead_sec) > _CLOCK_OFF_SEC:
            off = f"{abs(ahead):.0f} s {'ahead' if ahead > 0 else 'behind'}"
            yield f"its clock is {off}, which can put counts and movements in the wrong order"


def every_rig(ledger: Ledger) -> list[RigStatus]:
    with ledger.reading() as connection:
        now_ns, released, found = reports.now_ns(connection), models.released(connection), {}
        for report, heard_ns in reports.latest(connection):
            last = entries.newest(connection, COLUMNS.rig == report.rig, limit=1)
            silent_sec = max(0, now_ns - heard_ns) / 1e9
            found[report.rig] = RigStatus(report, heard_ns, silent_sec, released, last[0] if last else None)
    return [found[name] for name in in_name_order(found)]


def forget(ledger: Ledger, actor: Actor, rig: str) -> None:
    """For a rig that is out of service. Its records stay, and it is back with its next report."""
    actor.require(Role.CONTROLLER, "forget a rig")
    with ledger.entering() as connection:
        reports.forget(connection, rig)
