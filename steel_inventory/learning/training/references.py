"""The describer and the gallery of a new classifier."""

import numpy as np
from tqdm import tqdm

from steel_inventory.domain.classification import UNKNOWN
from steel_inventory.learning.training import architectures
from steel_inventory.learning.training.export import to_onnx, with_int8_products
from steel_inventory.learning.training.pairs import Pair
from steel_inventory.perception.items.card import DESCRIBER_FILE, GALLERY_FILE, ItemCard
from steel_inventory.perception.items.gallery import Describer, Gallery, radii_between_scenes
from steel_inventory.perception.runtime import Network, RuntimeSettings

_DESCRIBER_PATCHES = 60  # its time grows with these, and it runs twice a pair
_REFERENCES_PER_ITEM = 300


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
    for item in tqdm(sorted({pair.capture.item for pair in pairs} - {UNKNOWN}), "references"):
        own = [pair for pair in pairs if pair.capture.item == item]
        real = [pair for pair in own if not pair.rendered]
        own = real or own
        own = [own[i] for i in np.linspace(0, len(own) - 1, min(len(own), _REFERENCES_PER_ITEM)).astype(int)]
        described = np.array([describe(pair.color, pair.depth) for pair in own])
        radii = radii_between_scenes(described, np.array([pair.capture.scene for pair in own])).round(4)
        items[item] = ItemCard(
            seen_in="captures" if real else "renders", color_radius=radii[0], depth_radius=radii[1]
        )
        names += [item] * len(own)
        descriptions.append(described)
    gallery = Gallery.of(np.array(names), np.concatenate(descriptions))
    return items, {DESCRIBER_FILE: describer_file, GALLERY_FILE: gallery.to_bytes()}
