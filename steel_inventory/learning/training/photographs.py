"""Real photographs of bundles, described, by which the classifier knows real bars."""

import io
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.progress import progress
from steel_inventory.imaging.photos import read_photo
from steel_inventory.imaging.resizing import rescale, resize
from steel_inventory.learning.evaluation.coco import LabelledPhoto
from steel_inventory.learning.evaluation.variants import varied
from steel_inventory.perception.items.gallery import Describer
from steel_inventory.perception.items.shipped_matcher import photograph_distance

_KEPT = 800
_HELD_OUT_EVERY = 5
_WORKING_PX = 640
_NETWORK_SIZE = (224, 128)
_SAFETY = 0.8  # of the distance to the nearest picture without bars


@dataclass(frozen=True)
class Photographs:
    file: bytes
    radius: float
    held_out_within_radius: float


def describe_photographs(
    photos: Sequence[LabelledPhoto], no_bars: Sequence[Path], describe: Describer
) -> Photographs:
    """The radius is what held-out bundles need, but well short of any picture without bars."""
    rng = np.random.default_rng(0)

    def look(picture: Color) -> Array:
        return np.asarray(describe(resize(picture, *_NETWORK_SIZE), None)[0])

    looks, is_held_out = [], []
    for photo in progress(photos, "photo"):
        for picture in _framings(photo, rng):
            looks.append(look(picture))
            is_held_out.append(zlib.crc32(photo.bundle.encode()) % _HELD_OUT_EVERY == 0)
    every, held_out = np.array(looks), np.array(is_held_out)
    needed = np.array([photograph_distance(every[~held_out], each) for each in every[held_out]])
    kept = _spread(every, _KEPT)
    nearest_other = min(photograph_distance(kept, look(read_photo(path))) for path in no_bars)
    radius = round(min(float(np.quantile(needed, 0.97)), _SAFETY * nearest_other), 4)
    buffer = io.BytesIO()
    np.savez_compressed(buffer, looks=kept.astype(np.float16))
    return Photographs(buffer.getvalue(), radius, round(float((needed <= radius).mean()), 4))


def _framings(photo: LabelledPhoto, rng: np.random.Generator) -> list[Color]:
    """As it is; with clutter in place of black paint; and as a rig's front camera would frame it."""
    factor = min(1, _WORKING_PX / max(photo.width_height))
    color, bars = rescale(photo.read(), factor), photo.bars[:, :3] * factor
    if not len(bars):
        return []
    cluttered, _ = varied("cluttered", rng, color, bars)
    low, high = bars[:, :2].min(axis=0), bars[:, :2].max(axis=0)
    height = max(high[1] - low[1], 4 * bars[:, 2].mean()) * rng.uniform(0.8, 1.3)
    size = np.minimum([height * 16 / 9, height], color.shape[1::-1]).astype(int)
    left, top = np.clip((low + high - size) / 2, 0, color.shape[1::-1] - size).astype(int)
    return [color, cluttered, cv2.flip(cluttered[top : top + size[1], left : left + size[0]], 1)]


def _spread(looks: Array, count: int) -> Array:
    """Near copies go first."""
    likeness = looks @ looks.T - 2 * np.eye(len(looks))
    kept = np.ones(len(looks), bool)
    while kept.sum() > count:
        copy = likeness.max(axis=1).argmax()
        kept[copy], likeness[copy], likeness[:, copy] = False, -1, -1
    return np.asarray(looks[kept])
