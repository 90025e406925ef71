"""Inspecting recorded frames. They cannot be taken again, so the gate only advises."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.errors import EndOfInput, InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.perception.quality.gate import GateLimits, judge
from steel_inventory.rigs.conclusion import Conclusion
from steel_inventory.rigs.inspector import Inspector
from steel_inventory.rigs.ports import Camera
from steel_inventory.rigs.report import subject_from, task_from
from steel_inventory.rigs.result import Inspection, Subject
from steel_inventory.rigs.view import Finding, Task, View

_OVERTAKEN_BY = 3  # later inspections that are complete, after which an earlier one's views will not come


def replay(
    camera: Camera, limits: GateLimits, inspector: Inspector, records: Sequence[dict[str, Any]] = ()
) -> Iterator[Inspection]:
    """One inspection a frame or, given the `records` of the rig that took the frames, one a record."""
    recorded = _Recorded(records)
    while True:
        try:
            frame = camera.grab(not_before=0.0)
            if records:
                recorded.add(frame, limits, inspector)
            else:
                view = View("camera", frame, judge(frame.color, limits))
                finding = inspector.examine(view, frame, Task(CountingArea()))
                yield Inspection.of(Subject("frame", frame.name, frame.stamp_ns), [finding])
        except EndOfInput:
            break
        except InputError as error:
            yield Inspection(Subject("frame"), Conclusion("error", reasons=(str(error),)))
        yield from recorded.complete()
    yield from recorded.complete(at_end=True)


class _Recorded:
    """A rig's inspections, made again from their pictures. Its own answers are not used."""

    def __init__(self, records: Sequence[dict[str, Any]]) -> None:
        self._waiting = list(records)
        self._views = {_key(view): view for record in records for view in _accepted(record)}
        self._findings: dict[tuple[str, int], Finding] = {}

    def add(self, frame: Frame, limits: GateLimits, inspector: Inspector) -> None:
        key = (frame.name.rpartition("/")[2], frame.stamp_ns)
        if (recorded := self._views.get(key)) and recorded["has_depth"] == (frame.depth is not None):
            frame = replace(frame, simulated=recorded["simulated"])
            # The rig has already accepted and equalised it.
            view = View(
                key[0], frame, replace(judge(frame.color, limits), reasons=(), needs_equalising=False)
            )
            self._findings[key] = inspector.examine(view, frame, task_from(recorded))

    def complete(self, at_end: bool = False) -> Iterator[Inspection]:
        while self._waiting:
            record, *later = self._waiting[: 10 * _OVERTAKEN_BY]
            overtaken = (
                sum(bool(_accepted(each)) and not self._missing(each) for each in later) >= _OVERTAKEN_BY
            )
            if (missing := self._missing(record)) and not (at_end or overtaken):
                return
            findings = [
                self._findings.pop(_key(view)) for view in _accepted(record) if _key(view) in self._findings
            ]
            failures = record["failures"] + (
                [f"the bag lacks {missing} of the accepted views"] if missing else []
            )
            yield Inspection.of(subject_from(self._waiting.pop(0)), findings, failures, record["doubts"])

    def _missing(self, record: dict[str, Any]) -> int:
        return sum(_key(view) not in self._findings for view in _accepted(record))


def _accepted(record: dict[str, Any]) -> list[dict[str, Any]]:
    return [view for view in record["views"] if view["gate"]["accepted"]]


def _key(view: dict[str, Any]) -> tuple[str, int]:
    return view["camera"], view["stamp_ns"]
