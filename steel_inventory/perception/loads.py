"""What lies in a location and how many, from its posed views together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from steel_inventory.domain.classification import BARS, Classification
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.view import View
from steel_inventory.imaging.separation import Load, load_in
from steel_inventory.imaging.sweep_folder import MAX_SIDE_M, Sweep
from steel_inventory.perception.items.classifier import Classifier
from steel_inventory.perception.pieces.counter import PieceCounter
from steel_inventory.perception.pieces.reference import PieceReference

TOP_VIEW = "top_view"


@dataclass(frozen=True)
class LoadReader:
    classifier: Classifier
    counter: PieceCounter

    def read(self, sweep: Sweep) -> View:
        """The location seen from above, with the item and the count of its pieces."""
        load = load_in(sweep)
        classification, simulated = self.identify(sweep, load), sweep.is_simulated
        references = self._references(classification.item, simulated)
        top = Frame(load.surface.color, stamp_ns=sweep.frames[0].stamp_ns, frame_id="", simulated=simulated)
        return replace(
            View.of(TOP_VIEW, top),
            classification=classification,
            pieces=self.counter.count(load, references),
            grid=load.surface.grid,
        )

    def identify(self, sweep: Sweep, load: Load) -> Classification:
        """Where items look alike, the counter's measures of their pieces decide."""

        @cache
        def measure(item: str) -> float | None:
            return None if load.crate else self.counter.fit(load, self._references(item, sweep.is_simulated))

        return self.classifier.identify(sweep, load, measure)

    def _references(self, item: str | None, simulated: bool) -> tuple[PieceReference, ...]:
        return self.classifier.site.piece_references(item, simulated) if item and item != BARS else ()


def checked_sweep(location_size_m: Sequence[float], frames: Iterable[Frame]) -> Sweep:
    """For views that another program sends."""
    length, width, height = map(float, location_size_m)
    if not all(0 < side <= MAX_SIDE_M for side in (length, width, height)):
        raise InputError(f"each side of the location must be over 0 and at most {MAX_SIDE_M:g} m")
    frames = tuple(frames)
    if not frames or any(each.depth is None or each.pose is None or not each.intrinsics for each in frames):
        raise InputError("a load is read from one view or more, each with depth, camera info and a pose")
    return Sweep((length, width, height), frames)
