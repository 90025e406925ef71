"""The bar counter that the command line and the nodes share."""

from pathlib import Path

import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.bars import BarCount, Region
from steel_inventory.domain.counting_area import MIN_BAR_PX, CountingArea
from steel_inventory.domain.frames import Frame
from steel_inventory.perception.bars import layout
from steel_inventory.perception.bars.card import NETWORK_FILE, CounterCard
from steel_inventory.perception.bars.clustering import Centres
from steel_inventory.perception.bars.detector import Detector
from steel_inventory.perception.bars.doubts import assess
from steel_inventory.perception.bars.scale import ANOTHER_SIZE_FROM, glance, merged, next_gauge
from steel_inventory.perception.bars.selection import select
from steel_inventory.perception.model_folder import SHIPPED_MODELS, read_model
from steel_inventory.perception.runtime import Network, RuntimeSettings

_RESCALE_BEYOND = 1.2
_MAX_SIZES = 3
_PAINT_BLACK = 3
_ON_THE_FACE = np.array([[0, 0], [-1, -1], [-1, 1], [1, -1], [1, 1]]) * 0.12  # in narrow sides
_EVERYTHING = CountingArea()


class BarCounter:
    def __init__(self, card: CounterCard, network: Network) -> None:
        self.card = card
        self._detector = Detector(network)

    @staticmethod
    def load(folder: Path | None = None, runtime: RuntimeSettings | None = None) -> "BarCounter":
        card, files = read_model(folder or SHIPPED_MODELS / "counter", CounterCard)
        return BarCounter(card, Network(files[NETWORK_FILE], runtime or RuntimeSettings()))

    def count(self, frame: Frame, area: CountingArea = _EVERYTHING) -> BarCount:
        centres = self.find_centres(frame.color, area)
        centres, reasons = select(area, centres, frame, self.card.thresholds.counted)
        return assess(centres, frame, self.card, area, reasons)

    def find_centres(self, photo: Color, area: CountingArea = _EVERYTHING) -> Centres:
        """Every likely centre in and just around the region, at up to three sizes."""
        region = area.region_in(Region.around(photo))
        if area.bar_size_px is not None:
            return self._at_given_size(photo, region, area.bar_size_px)
        seen = glance(self._detector, photo[region.slices]).mapped(np.ones(2), (region.x, region.y))
        if (first := next_gauge(seen, [])) is None:
            return Centres.none()
        centres, first = self._near_gauge(photo, region, first)
        done = [first]
        # A mark on a bar that is already counted is no sign of another size.
        while len(done) < _MAX_SIZES and (gauge := next_gauge(_unexplained(seen, centres, first), done)):
            others, settled = self._near_gauge(photo, region, gauge)
            if abs(np.log(settled / first)) > np.log(_RESCALE_BEYOND):
                centres = merged(centres, first, others, settled)
            done.append(gauge)
        return centres

    def _at_given_size(self, photo: Color, region: Region, bar_px: float) -> Centres:
        centres = self._at_gauge(photo, region, bar_px)
        believed = centres.where(centres.scores >= self.card.thresholds.counted)
        slenderness = float(np.median(believed.sizes / believed.gauges)) if len(believed) else 1.0
        return (
            self._at_gauge(photo, region, bar_px / slenderness) if slenderness > _RESCALE_BEYOND else centres
        )

    def _near_gauge(self, photo: Color, region: Region, gauge_px: float) -> tuple[Centres, float]:
        """A glance misjudges bars that it sees very small or large, so a wrong guess is corrected once."""
        centres = self._at_gauge(photo, region, gauge_px)
        errors = np.log(centres.gauges[centres.scores >= self.card.thresholds.sure] / gauge_px)
        errors = errors[np.abs(errors) < ANOTHER_SIZE_FROM]
        if len(errors) and abs(error := float(np.median(errors))) > np.log(_RESCALE_BEYOND):
            gauge_px *= float(np.exp(error))
            centres = self._at_gauge(photo, region, gauge_px)
        return centres, gauge_px

    def _at_gauge(self, photo: Color, region: Region, gauge_px: float) -> Centres:
        # A bar on the region's border is seen whole, and belongs to the side that its centre is on.
        window = region.grown(round(2 * gauge_px), Region.around(photo))
        pixels = window.width * window.height
        zoom = min(layout.GAUGE_PX / max(gauge_px, MIN_BAR_PX), (layout.MAX_WORKING_PIXELS / pixels) ** 0.5)
        centres = self._detector.detect(photo[window.slices], zoom, turned_too=True)
        centres = centres.mapped(np.ones(2), (window.x, window.y))
        return centres.where(~_painted_out(photo, centres))


def _painted_out(photo: Color, centres: Centres) -> Array:
    """People hide a neighbour's bars with a round black brush, whose dabs look like ends in shadow."""
    x, y = (
        (centres.xy[:, None] + _ON_THE_FACE * centres.narrows[:, None, None]).astype(int).transpose(2, 0, 1)
    )
    brightest = photo[y.clip(0, len(photo) - 1), x.clip(0, photo.shape[1] - 1)].max(axis=(1, 2), initial=0)
    believed = centres.where(centres.scores > 0.5)
    bores_are_black = 2 * believed.are_tubes.sum() > len(believed)
    painted: Array = (brightest <= _PAINT_BLACK) & (not bores_are_black)
    return painted


def _unexplained(seen: Centres, centres: Centres, gauge_px: float) -> Centres:
    """What either the glance or the closer look showed, apart from bars of the size that was looked for."""
    usual = centres.where(
        (centres.scores > 0.5) & (np.abs(np.log(centres.gauges / gauge_px)) < ANOTHER_SIZE_FROM)
    )
    distances, nearest = usual.nearest_to(seen.xy)
    return seen.where(distances > np.append(usual.narrows, 0)[nearest] / 2).joined(centres)
