"""The bar counter that the command line, the page and the nodes share."""

from dataclasses import replace
from pathlib import Path

from steel_inventory.domain.arrays import Color
from steel_inventory.domain.bars import BarCount, Region
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.frames import Frame
from steel_inventory.imaging.backdrop import with_backdrop_dimmed
from steel_inventory.perception.bars.card import INT8_NETWORK_FILE, NETWORK_FILE, CounterCard
from steel_inventory.perception.bars.detector import Detector
from steel_inventory.perception.bars.exactness import judged
from steel_inventory.perception.bars.looks import Sighting
from steel_inventory.perception.bars.search import search, search_at_size
from steel_inventory.perception.bars.tally import tally
from steel_inventory.perception.model_folder import SHIPPED_MODELS, read_model
from steel_inventory.perception.runtime import Network, RuntimeSettings

_EVERYTHING = CountingArea()


class BarCounter:
    def __init__(self, card: CounterCard, network: Network) -> None:
        self.card = card
        self._detector = Detector(network)

    @staticmethod
    def load(folder: Path | None = None, runtime: RuntimeSettings | None = None) -> "BarCounter":
        card, files = read_model(folder or SHIPPED_MODELS / "counter", CounterCard)
        runtime = runtime or RuntimeSettings()
        in_int8 = INT8_NETWORK_FILE in files and runtime.runs_on_cpu
        return BarCounter(card, Network(files[INT8_NETWORK_FILE if in_int8 else NETWORK_FILE], runtime))

    def count(self, frame: Frame, area: CountingArea = _EVERYTHING) -> BarCount:
        sighting = self.search(with_backdrop_dimmed(frame, area.depth_window_m), area)
        return count_sighting(sighting, frame, self.card, area)

    def search(self, photo: Color, area: CountingArea = _EVERYTHING) -> Sighting:
        region = area.region_in(Region.around(photo))
        if area.bar_size_px is None:
            return search(self._detector, photo, region)
        return search_at_size(self._detector, photo, region, area.bar_size_px)


def count_sighting(
    sighting: Sighting, frame: Frame, card: CounterCard, area: CountingArea = _EVERYTHING
) -> BarCount:
    counted = tally(sighting, frame, card, area)
    if counted.result.count is None:
        return counted.result
    result = replace(counted.result, errors_per_doubt=card.calibration.per_doubt)
    return judged(result, counted.expected_errors(card), has_overlaps=counted.overlaps > 0)
