"""The bar counter that the command line and the nodes share."""

from pathlib import Path

import numpy as np

from steel_inventory.arrays import Color
from steel_inventory.counting import layout
from steel_inventory.counting.area import CountingArea
from steel_inventory.counting.card import NETWORK_FILE, CounterCard
from steel_inventory.counting.clustering import Centres
from steel_inventory.counting.detector import Detector
from steel_inventory.counting.doubts import MIN_BAR_PX, assess, without_bars
from steel_inventory.counting.result import BarCount, Region
from steel_inventory.counting.scale import find_bar_size
from steel_inventory.frames import Frame
from steel_inventory.model_folder import SHIPPED_MODELS, read_model
from steel_inventory.runtime import Network, RuntimeSettings

_MAX_WORKING_PIXELS = 12e6  # about 1 GB in the network
_RESCALE_BEYOND = 1.2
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
        if centres is None:
            return without_bars(self.card)
        centres, reasons = area.select(centres, frame, self.card.thresholds.counted)
        return assess(centres, Region.around(frame.color), self.card, area.shape, reasons)

    def find_centres(self, photo: Color, area: CountingArea = _EVERYTHING) -> Centres | None:
        """Every likely centre in and just around the region."""
        region = area.region_in(Region.around(photo))
        size = area.bar_size_px or find_bar_size(self._detector, photo[region.slices])
        if size is None:
            return None
        centres = self._at_size(photo, region, size)
        sure = centres.sizes[centres.scores >= self.card.thresholds.sure]
        if (
            area.bar_size_px is None
            and len(sure)
            and abs(np.log(np.median(sure) / size)) > np.log(_RESCALE_BEYOND)
        ):
            return self._at_size(photo, region, float(np.median(sure)))
        return centres

    def _at_size(self, photo: Color, region: Region, bar_px: float) -> Centres:
        # A bar on the region's border is seen whole, and belongs to the side that its centre is on.
        window = region.grown(round(2 * bar_px), Region.around(photo))
        affordable = (_MAX_WORKING_PIXELS / (window.width * window.height)) ** 0.5
        zoom = min(layout.BAR_PX / max(bar_px, MIN_BAR_PX), affordable)
        centres = self._detector.detect(photo[window.slices], zoom, turned_too=True)
        return centres.mapped(np.ones(2), (window.x, window.y))
