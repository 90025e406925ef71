"""An inspection as JSON, as a line of text, and as marked pictures."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from steel_inventory.domain.arrays import Color
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.imaging.encoding import save_marked
from steel_inventory.perception.bars.drawing import captioned, draw_marks
from steel_inventory.rigs.result import Inspection, Subject
from steel_inventory.rigs.view import Finding, Task


def as_row(inspection: Inspection) -> dict[str, Any]:
    row = {**asdict(inspection.conclusion), **asdict(inspection.subject)}
    if inspection.conclusion.status == "error":
        row["message"] = inspection.conclusion.reasons[0]
    return row | {
        "failures": inspection.failures,
        "doubts": inspection.doubts,
        "views": [_view_row(finding) for finding in inspection.findings],
    }


def subject_from(row: dict[str, Any]) -> Subject:
    return Subject(**{field.name: row[field.name] for field in fields(Subject)})


def task_from(view_row: dict[str, Any]) -> Task:
    area, focus = view_row["area"], view_row["focus"]
    return Task(None if area is None else CountingArea(**area), focus and (focus[0], focus[1]))


def report(inspection: Inspection, out: Path | None) -> dict[str, Any]:
    """The row, after saving each view's marked picture under `out`, if given."""
    row = as_row(inspection)
    if out is not None:
        for view, finding in zip(row["views"], inspection.findings, strict=True):
            frame = finding.view.frame
            stem = Path(frame.name).stem or finding.view.camera
            name = f"{stem}_{frame.stamp_ns}" if frame.stamp_ns else stem
            view["marked"] = str(save_marked(out, name, marked_picture(finding)))
    return row


def describe(row: dict[str, Any]) -> str:
    place = row["location"] + (
        f" at {row['stamp_ns'] / 1e9:.3f}" if row["kind"] == "frame" and row["stamp_ns"] else ""
    )
    found = " ".join(str(part) for part in (row["count"] or None, row["item"]) if part is not None)
    outcome = ", ".join(part for part in (row["status"], found, row["direction"]) if part)
    return f"{place + ': ' if place else ''}{outcome}" + (
        f" ({'; '.join(row['reasons'])})" if row["reasons"] else ""
    )


def most_telling_view(row: dict[str, Any]) -> dict[str, Any] | None:
    def tells(view: dict[str, Any]) -> tuple[bool, bool, float]:
        probabilities = view["classification"]["probabilities"] if view["classification"] else {}
        evidence = probabilities.get(row["item"], 1 - probabilities.get("empty", 1))
        return not view["gate"]["accepted"], bool(view["bars"] and row["count"]), evidence

    return max(row.get("views", ()), key=tells, default=None)


def marked_picture(finding: Finding) -> Color:
    color, answer = finding.view.frame.color, finding.classification
    if finding.bars is not None and finding.bars.count:
        return draw_marks(color, finding.bars, finding.task.area.region if finding.task.area else None)
    if answer is None:
        return captioned(
            color, ", ".join(reason.partition(":")[0] for reason in finding.view.verdict.reasons), False
        )
    return captioned(
        color, f"{answer.item or ''} {answer.status}".strip(), sure=answer.status == "identified"
    )


def _view_row(finding: Finding) -> dict[str, Any]:
    return {
        "camera": finding.view.camera,
        "stamp_ns": finding.view.frame.stamp_ns,
        "simulated": finding.view.frame.simulated,
        "has_depth": finding.view.frame.depth is not None,
        "area": finding.task.area and finding.task.area.model_dump(mode="json"),
        "focus": finding.task.focus,
        "gate": finding.view.verdict.as_row(),
        "classification": finding.classification and asdict(finding.classification),
        "bars": finding.bars and {"count": finding.bars.count, **asdict(finding.bars)},
    }
