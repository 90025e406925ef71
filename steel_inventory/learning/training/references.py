"""The describer and the gallery of a new classifier."""

import numpy as np

from steel_inventory.domain.classification import UNKNOWN
from steel_inventory.domain.progress import progress
from steel_inventory.imaging.photos import read_frame
from steel_inventory.learning.training import architectures
from steel_inventory.learning.training.export import to_onnx, with_int8_products
from steel_inventory.learning.training.pairs import Pair
from steel_inventory.perception.items.card import DESCRIBER_FILE, GALLERY_FILE, ItemCard
from steel_inventory.perception.items.classifier import Classifier
from steel_inventory.perception.items.gallery import Describer, Gallery, radii_between_scenes
from steel_inventory.perception.items.teaching import teach_frames
from steel_inventory.perception.runtime import Network, RuntimeSettings

_DESCRIBER_PATCHES = 60  # its time grows with these, and it runs twice a pair
_REFERENCES_PER_ITEM, _FOREGROUNDS_PER_ITEM = 300, 80
_SOURCE = "training"


def describer_size(input_size: tuple[int, int]) -> tuple[int, int]:
    aspect = input_size[0] / input_size[1]
    columns, rows = round((_DESCRIBER_PATCHES * aspect) ** 0.5), round((_DESCRIBER_PATCHES / aspect) ** 0.5)
    return columns * architectures.DESCRIBER_PATCH_PX, rows * architectures.DESCRIBER_PATCH_PX


def build_references(
    pairs: list[Pair], size: tuple[int, int]
) -> tuple[dict[str, ItemCard], dict[str, bytes]]:
    """Each item's card, and the files. An item that has real captures is described by those alone."""
    describer_file = with_int8_products(to_onnx(architectures.describer(size), *size))
    describe = Describer(Network(describer_file, RuntimeSettings()), size)
    items, names, descriptions = {}, [], []
    for item in progress(
        sorted({pair.capture.item for pair in pairs} - {UNKNOWN}), "item", title="references"
    ):
        own = _examples(item, pairs, _REFERENCES_PER_ITEM)
        described = np.array([describe(pair.color, pair.depth) for pair in own])
        radii = radii_between_scenes(described, np.array([pair.capture.scene for pair in own])).round(4)
        items[item] = ItemCard(
            seen_in="renders" if own[0].rendered else "captures", color_radius=radii[0], depth_radius=radii[1]
        )
        names += [item] * len(own)
        descriptions.append(described)
    gallery = Gallery.of(np.array(names), np.concatenate(descriptions))
    return items, {DESCRIBER_FILE: describer_file, GALLERY_FILE: gallery.to_bytes()}


def teach_foregrounds(classifier: Classifier, pairs: list[Pair]) -> None:
    """Real captures often share a background, which the networks would take for a part of the item."""
    for reference in classifier.site.references(source=_SOURCE):
        classifier.site.take_back(reference.id, _SOURCE)
    for item in sorted({pair.capture.item for pair in pairs if not pair.rendered} - {UNKNOWN}):
        frames = (read_frame(pair.capture.path) for pair in _examples(item, pairs, _FOREGROUNDS_PER_ITEM))
        teach_frames(classifier, item, frames, source=_SOURCE, by=_SOURCE)


def _examples(item: str, pairs: list[Pair], at_most: int) -> list[Pair]:
    own = [pair for pair in pairs if pair.capture.item == item]
    own = [pair for pair in own if not pair.rendered] or own
    return [own[index] for index in np.linspace(0, len(own) - 1, min(len(own), at_most)).astype(int)]
