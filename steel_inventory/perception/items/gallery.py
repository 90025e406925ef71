"""Whole pictures of the networks' classes, described. Distance from them shows an unknown item."""

import io
from dataclasses import dataclass

import numpy as np

from steel_inventory.domain.arrays import Array, Color, Depth
from steel_inventory.imaging.resizing import resize
from steel_inventory.perception.items.preprocessing import encode_depth, level_color, shrink_depth, to_input
from steel_inventory.perception.runtime import Network

# Colour and depth distances that are usual between two specimens of one item.
USUAL_RADII = np.array([0.35, 0.14])


class Describer:
    """A frozen, general network. Unlike the fine-tuned pair, it tells apart things outside the catalogue."""

    def __init__(self, network: Network, size: tuple[int, int]) -> None:
        self._network, self.size = network, size

    def __call__(self, color: Color, depth: Depth | None) -> Array:
        """Unit vectors for colour and depth, in two rows. The second is zero without depth."""
        pictures = [level_color(resize(color, *self.size))]
        if depth is not None:
            pictures.append(encode_depth(shrink_depth(depth, *self.size), "normals"))
        vectors = np.array([self.vector(picture) for picture in pictures])
        description = np.zeros((2, vectors.shape[1]), np.float32)
        description[: len(vectors)] = vectors
        return description

    def vector(self, picture: Color) -> Array:
        output = self._network(to_input(picture))
        unit: Array = output / np.linalg.norm(output)
        return unit


@dataclass(frozen=True)
class Gallery:
    items: Array  # a name for each reference, sorted
    descriptions: Array  # references x 2 x features

    @staticmethod
    def of(items: Array, descriptions: Array) -> "Gallery":
        order = np.argsort(items, kind="stable")
        return Gallery(items[order], descriptions[order].astype(np.float32))

    @staticmethod
    def from_bytes(content: bytes) -> "Gallery":
        return Gallery.of(**np.load(io.BytesIO(content)))

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez_compressed(buffer, items=self.items, descriptions=self.descriptions.astype(np.float16))
        return buffer.getvalue()

    def distances(self, description: Array) -> dict[str, Array]:
        """For each item, the colour and depth distance to its nearest references."""
        names, starts = np.unique(self.items, return_index=True)
        nearest = np.fmin.reduceat(distances_to(self.descriptions, description), starts)
        return dict(zip(names.tolist(), nearest, strict=True))


def distances_to(references: Array, description: Array) -> Array:
    """Cosine distances, references x 2. NaN where either side has no depth."""
    similarity = np.einsum("rmf,mf->rm", references, description)
    return np.where(similarity == 0, np.nan, np.maximum(1 - similarity, 1e-4))


def strangeness(distances: Array, radii: Array) -> float:
    """1 at the rim of what was seen of an item, averaged over the modalities that there are."""
    return float(np.nanmean(distances / radii))


def radii_between_scenes(descriptions: Array, scenes: Array) -> Array:
    """The distances within which 95 % of an item's pictures find a reference from another scene."""
    if len(set(scenes)) < 2:
        return USUAL_RADII
    nearest = np.array(
        [
            np.fmin.reduce(distances_to(descriptions[scenes != scene], description))
            for description, scene in zip(descriptions, scenes, strict=True)
        ]
    )
    measured = [column[~np.isnan(column)] for column in nearest.T]
    radii = np.array([np.quantile(column, 0.95) if len(column) else 0 for column in measured])
    # A few specimens understate how much an item varies.
    widened: Array = np.maximum(radii, USUAL_RADII)
    return widened
