"""The shipped networks that describe parts. Every site uses these, whatever its own model."""

import io
from functools import cached_property

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.perception.items.card import (
    DESCRIBER_FILE,
    FORM_FILE,
    PHOTOGRAPHS_FILE,
    ClassifierCard,
    MatcherCard,
)
from steel_inventory.perception.items.descriptions import METHOD, PartDescriber
from steel_inventory.perception.items.gallery import Describer
from steel_inventory.perception.items.networks import SHIPPED_CLASSIFIER
from steel_inventory.perception.model_folder import SHIPPED_MODELS, read_model, sha256
from steel_inventory.perception.runtime import Network, RuntimeSettings


class ShippedMatcher:
    def __init__(self, runtime: RuntimeSettings, loaded: tuple[str, Describer] | None = None) -> None:
        """`loaded` is a describer and its file's hash, to be shared if it is the right one."""
        self.card, self._files = read_model(SHIPPED_MODELS / "matcher", MatcherCard)
        self._runtime = runtime
        self.shared_describer = loaded[1] if loaded and loaded[0] == self.card.describer else None
        self.hash = sha256(f"{self.card.describer} {self.card.files[FORM_FILE]} {METHOD}".encode())[:16]
        with np.load(io.BytesIO(self._files[PHOTOGRAPHS_FILE])) as stored:
            self._photographs = stored["looks"].astype(np.float32)

    @cached_property
    def describe(self) -> PartDescriber:
        describer = self.shared_describer or shipped_describer(self._runtime)
        return PartDescriber(describer, Network(self._files[FORM_FILE], self._runtime))

    def strangeness_as_bars(self, look: Array) -> float:
        """Of a whole view, against real photographs of bundles."""
        return float(photograph_distance(self._photographs, look)) / self.card.photograph_radius


def shipped_describer(runtime: RuntimeSettings) -> Describer:
    card, files = read_model(SHIPPED_CLASSIFIER, ClassifierCard)
    return Describer(Network(files[DESCRIBER_FILE], runtime), card.describer_size)


def photograph_distance(photographs: Array, look: Array) -> float:
    """From the three nearest, so that no one odd photograph decides."""
    return float(np.sort(1 - photographs @ look)[:3].mean())
