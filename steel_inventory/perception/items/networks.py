"""The trained colour and depth networks of a model folder, which look at whole views."""

from pathlib import Path

import numpy as np
from scipy.special import softmax

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.perception.items.card import (
    COLOR_FILE,
    DEPTH_FILE,
    DESCRIBER_FILE,
    GALLERY_FILE,
    ClassifierCard,
)
from steel_inventory.perception.items.gallery import Describer, Gallery
from steel_inventory.perception.items.preprocessing import encode_depth, level_color, shrunk_pair, to_input
from steel_inventory.perception.items.vote import Opinions
from steel_inventory.perception.model_folder import CARD_NAME, SHIPPED_MODELS, read_model, sha256
from steel_inventory.perception.runtime import Network, RuntimeSettings

SHIPPED_CLASSIFIER = SHIPPED_MODELS / "classifier"
# Under format 1, teaching copied the shipped model into the site's folder. This is its colour network.
_COPIED_BY_TEACHING = "60371b19b3786124281bac84920c7c0bb88f474307ec5ce1a5356b07e60de089"


class Networks:
    def __init__(self, folder: Path, runtime: RuntimeSettings) -> None:
        self.card, files = read_model(folder, ClassifierCard)
        self._gallery = Gallery.from_bytes(files[GALLERY_FILE])
        if self.card.files[COLOR_FILE] == _COPIED_BY_TEACHING and folder != SHIPPED_CLASSIFIER:
            files = self._onto_the_shipped_model(files)
        self._color, self._depth = Network(files[COLOR_FILE], runtime), Network(files[DEPTH_FILE], runtime)
        self.describer = Describer(Network(files[DESCRIBER_FILE], runtime), self.card.describer_size)
        if set(self._gallery.items) != set(self.card.items) or self._color.outputs != len(self.card.classes):
            raise InputError(f"{folder / CARD_NAME}: its items are not those of the files beside it")
        self.hash = sha256((self.card.files[COLOR_FILE] + self.card.files[DEPTH_FILE]).encode())[:16]

    def opinions(self, frame: Frame, min_valid_depth: float) -> tuple[Opinions, Array]:
        """With the describer's description of the view."""
        color, depth = shrunk_pair(frame, self.card.input_size, min_valid_depth)
        by_color = softmax(self._color(to_input(level_color(color))) / self.card.color.temperature)
        by_depth = None
        if depth is not None:
            logits = self._depth(to_input(encode_depth(depth, self.card.depth_encoding)))
            by_depth = softmax(logits / self.card.depth.temperature)
        description = self.describer(color, depth)
        return Opinions(by_color, by_depth, self._gallery.distances(description)), description

    def _onto_the_shipped_model(self, files: dict[str, bytes]) -> dict[str, bytes]:
        """Keeps what was taught into an old copy, and takes newer networks if they can use it."""
        shipped, shipped_files = read_model(SHIPPED_CLASSIFIER, ClassifierCard)
        is_newer = shipped.files[COLOR_FILE] != _COPIED_BY_TEACHING
        if not is_newer or shipped.files[DESCRIBER_FILE] != self.card.files[DESCRIBER_FILE]:
            return files
        self.card = shipped.model_copy(update={"items": self.card.items | shipped.items})
        galleries = self._gallery, Gallery.from_bytes(shipped_files[GALLERY_FILE])
        self._gallery = Gallery.of(
            np.concatenate([each.items for each in galleries]),
            np.concatenate([each.descriptions for each in galleries]),
        )
        return shipped_files
