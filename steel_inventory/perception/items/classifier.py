"""The classifier that the command line and the nodes share."""

from pathlib import Path

import numpy as np
from platformdirs import user_data_path
from scipy.special import softmax

from steel_inventory.domain.arrays import Array, Color, Depth
from steel_inventory.domain.classification import Classification
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.imaging.resizing import reduced, resize
from steel_inventory.perception.items.card import (
    COLOR_FILE,
    DEPTH_FILE,
    DESCRIBER_FILE,
    GALLERY_FILE,
    ClassifierCard,
)
from steel_inventory.perception.items.gallery import Describer, Gallery
from steel_inventory.perception.items.preprocessing import encode_depth, level_color, shrink_depth, to_input
from steel_inventory.perception.items.vote import Opinions, VoteSettings, decide
from steel_inventory.perception.model_folder import CARD_NAME, SHIPPED_MODELS, read_model
from steel_inventory.perception.runtime import Network, RuntimeSettings


def site_model_folder() -> Path:
    """Where taught items and approvals go when no model folder is named. The shipped folder never changes."""
    return user_data_path("steel_inventory") / "classifier"


def default_model_folder() -> Path:
    site = site_model_folder()
    return site if (site / CARD_NAME).exists() else SHIPPED_MODELS / "classifier"


class Classifier:
    def __init__(
        self,
        folder: Path | None = None,
        vote: VoteSettings | None = None,
        runtime: RuntimeSettings | None = None,
    ) -> None:
        self.folder = folder or default_model_folder()
        self.vote = vote or VoteSettings()
        self.card, files = read_model(self.folder, ClassifierCard)
        runtime = runtime or RuntimeSettings()
        self._color, self._depth = Network(files[COLOR_FILE], runtime), Network(files[DEPTH_FILE], runtime)
        self._describer = Describer(Network(files[DESCRIBER_FILE], runtime), self.card.describer_size)
        self.gallery = Gallery.from_bytes(files[GALLERY_FILE])
        if set(self.gallery.items) != set(self.card.items) or self._color.outputs != len(self.card.classes):
            raise InputError(f"{self.folder / CARD_NAME}: its items are not those of the files beside it")

    def classify(self, frame: Frame) -> Classification:
        return decide(self.opinions(frame), self.card, self.vote, real=not frame.simulated)

    def opinions(self, frame: Frame) -> Opinions:
        color, depth = self._shrunk(frame)
        by_color = softmax(self._color(to_input(level_color(color))) / self.card.color.temperature)
        by_depth = None
        if depth is not None:
            logits = self._depth(to_input(encode_depth(depth, self.card.depth_encoding)))
            by_depth = softmax(logits / self.card.depth.temperature)
        return Opinions(by_color, by_depth, self.gallery.distances(self._describer(color, depth)))

    def describe(self, frame: Frame) -> Array:
        return self._describer(*self._shrunk(frame))

    def _shrunk(self, frame: Frame) -> tuple[Color, Depth | None]:
        return shrunk_pair(frame, self.card.input_size, self.vote.min_valid_depth)


def shrunk_pair(frame: Frame, size: tuple[int, int], min_valid_depth: float) -> tuple[Color, Depth | None]:
    """The pair at the networks' size, without its depth if too little of that is valid."""
    frame = reduced(frame)
    depth = None if frame.depth is None else shrink_depth(frame.depth, *size)
    usable = depth is not None and np.count_nonzero(depth) >= min_valid_depth * depth.size
    return resize(frame.color, *size), depth if usable else None
