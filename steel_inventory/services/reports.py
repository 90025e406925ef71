"""An inspection for people and programs: a row of JSON, a line of text, and marked pictures."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from steel_inventory.domain.arrays import Color
from steel_inventory.domain.classification import EMPTY
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.observation import Observation
from steel_inventory.domain.reasons.base import sentences
from steel_inventory.domain.record_json import to_json
from steel_inventory.domain.status import Status
from steel_inventory.domain.view import View
from steel_inventory.imaging.encoding import save_marked
from steel_inventory.perception.bars.drawing import captioned, draw_marks
from steel_inventory.perception.pieces.drawing import draw_pieces


def report(inspection: Inspection, out: Path | None) -> dict[str, Any]:
    """Its row, after saving each view's marked picture under `out`, if given."""
    if out is not None:
        inspection = replace(
            inspection,
            views=tuple(_saved(view, out) for view in inspection.views),
            top_view=inspection.top_view and _saved(inspection.top_view, out),
        )
    row: dict[str, Any] = to_json(inspection)
    return row | {"message": row["reasons"][0]} if inspection.status is Status.ERROR else row


def describe(inspection: Inspection) -> str:
    place = inspection.location
    if inspection.kind is Kind.FRAME and inspection.stamp_ns:
        place += f" at {inspection.stamp_ns / 1e9:.3f}"
    found = "" if inspection.is_empty else contents(inspection)
    outcome = ", ".join(filter(None, (inspection.status.value, found, inspection.direction.value)))
    why = f" ({'; '.join(sentences(inspection.reasons))})" if inspection.reasons else ""
    return f"{place}: {outcome}{why}" if place else outcome + why


def contents(inspection: Inspection, times: str = " ") -> str:
    """Such as "92 bars" or "40 bars of 12 mm + 20 bars of 25 mm"."""
    if inspection.looks_empty:
        return EMPTY
    if len(inspection.observations) > 1 and inspection.count is not None:
        return f"{inspection.count}{times}{inspection.item}"
    is_one = len(inspection.observations) == 1
    return " + ".join(_amount(each, times, with_size=not is_one) for each in inspection.observations)


def seen_as(observation: Observation) -> str:
    """What the cameras made of it, such as "round bars, 12.3 ± 1.3 mm across"."""
    name = f"{observation.shape or ''} {observation.item or 'something unknown'}".replace("_", " ").strip()
    size = (
        f", {observation.size_mm:g} ± {observation.size_uncertainty_mm:g} mm across"
        if observation.size_mm
        else ""
    )
    return name + size


def marked_picture(view: View, color: Color) -> Color:
    if view.pieces is not None and view.grid is not None:
        return draw_pieces(color, view.grid, view.pieces)
    if view.bars is not None and (view.bars.count or view.classification is None):
        return draw_marks(color, view.bars, view.area.region if view.area else None)
    if (answer := view.classification) is not None:
        caption = f"{answer.item or ''} {answer.status}".strip()
        return captioned(color, caption, sure=answer.status is Status.IDENTIFIED)
    faults = [reason.cause.code.replace("_", " ") for reason in view.gate.reasons] if view.gate else []
    return captioned(color, ", ".join(faults), sure=False)


def _amount(observation: Observation, times: str, with_size: bool) -> str:
    name, quantity = observation.name or "something unknown", observation.quantity
    if with_size and observation.size_mm and not observation.code:
        name += f" of {observation.size_mm:.0f} mm"
    if quantity is None:
        return name
    spread = f" ({quantity.low} to {quantity.high})" if quantity.low != quantity.high else ""
    return f"{quantity.count}{times}{name}{spread}"


def _saved(view: View, out: Path) -> View:
    stem = Path(view.pixels.name).stem or view.camera
    name = f"{stem}_{view.stamp_ns}" if view.stamp_ns else stem
    return replace(view, marked=str(save_marked(out, name, marked_picture(view, view.pixels.color))))
