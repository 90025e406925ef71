"""What the page needs to let a person check a count marker by marker."""

from dataclasses import dataclass

from steel_inventory.domain.bars import Bar, Suspect
from steel_inventory.domain.observation import Observation
from steel_inventory.domain.view import View
from steel_inventory.services.records import RecordFile


@dataclass(frozen=True)
class EditableMarker:
    x: float
    y: float
    size: float
    narrow: float
    row: int  # which of the record's observations it counts for
    kind: str  # sure, doubtful, suspect (may be hiding) or behind (in a stack that is not in the count)
    on: bool  # whether it is counted
    bundle: int = 0


@dataclass(frozen=True)
class MarkerEditor:
    view_number: int
    view: View
    markers: list[EditableMarker]  # the doubts among them come most doubtful first


def marker_editor(file: RecordFile) -> MarkerEditor | None:
    shown_in = [
        each.view for each in (*file.observations, *file.as_recorded.observations) if each.view is not None
    ]
    if not shown_in or (view := file.as_recorded.every_view[shown_in[0]]).picture not in file.pictures:
        return None
    confirmed = [
        EditableMarker(marker.x, marker.y, marker.size, marker.narrow, row, "sure", on=True)
        for row, observation in enumerate(file.observations)
        for marker in observation.markers
    ]
    return MarkerEditor(shown_in[0], view, confirmed or _as_the_counter_saw(view, file.observations))


def _as_the_counter_saw(view: View, observations: tuple[Observation, ...]) -> list[EditableMarker]:
    if view.bars is None:
        return []
    bundles, rows = view.bars.bundles, {each.box: row for row, each in enumerate(observations)}

    def marker(end: Bar | Suspect, bundle: int, kind: str) -> EditableMarker:
        row = rows.get(tuple(bundles[bundle].box), 0) if bundles else 0
        return EditableMarker(
            end.x, end.y, end.size, end.narrow, row, kind, kind in ("sure", "doubtful"), bundle
        )

    def kind_of(bar: Bar) -> str:
        return "behind" if not bundles[bar.bundle].in_count else "doubtful" if bar.doubtful else "sure"

    def nearest_bundle(suspect: Suspect) -> int:
        bars = view.bars.bars if view.bars else ()
        nearest = min(bars, key=lambda bar: (bar.x - suspect.x) ** 2 + (bar.y - suspect.y) ** 2, default=None)
        return nearest.bundle if nearest else 0

    by_doubt = sorted(view.bars.bars, key=lambda bar: bar.score)
    marks = [(bar.doubt, marker(bar, bar.bundle, kind_of(bar))) for bar in by_doubt]
    marks += [(each.doubt, marker(each, nearest_bundle(each), "suspect")) for each in view.bars.suspects]
    return [each for _, each in sorted(marks, key=lambda mark: -mark[0])]
