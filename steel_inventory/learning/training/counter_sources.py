"""The pictures that the counter's training crops are cut from."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import cKDTree

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.bars import SHAPES
from steel_inventory.imaging.resizing import rescale, resize
from steel_inventory.learning.synthetic.bundle_picture import draw_bundle
from steel_inventory.learning.synthetic.clutter import draw_clutter

_PYRAMID_GAUGE_PX = (68.0, 48.0, 34.0, 24.0, 17.0, 12.0)
_SHARES_OF_SHAPES = (0.27, 0.13, 0.19, 0.13, 0.12, 0.16)
_CROWDED_WITHIN = 0.72  # of a narrow side, between centres


@dataclass(frozen=True)
class Source:
    """A labelled picture at several sizes, so that a crop is never shrunk enough to alias."""

    levels: list[tuple[float, Color]]  # factor from the labels' pixels, and the picture; largest first
    bars: Array
    gauge_px: float
    hard_places: tuple[tuple[float, float], ...]

    @staticmethod
    def of(color: Color, bars: Array) -> "Source":
        gauge_px = float(np.median(np.sqrt(bars[:, 2] * bars[:, 4])))
        factors = sorted({min(1.0, size / gauge_px) for size in _PYRAMID_GAUGE_PX}, reverse=True)
        to_next = np.ravel(cKDTree(bars[:, :2]).query(bars[:, :2], k=[2])[0])
        half_hidden = tuple((x, y) for x, y in bars[to_next < _CROWDED_WITHIN * bars[:, 4], :2].tolist())
        return Source([(factor, rescale(color, factor)) for factor in factors], bars, gauge_px, half_hidden)


def drawn_source(rng: np.random.Generator, backgrounds: list[Color], real_faces: Array) -> Source:
    """Some ends wear a photographed face, or the network would take all that looks real for round."""
    shape = str(rng.choice(SHAPES, p=_SHARES_OF_SHAPES))
    faces = real_faces if len(real_faces) and rng.random() < 0.4 else None
    while True:
        count = int(rng.integers(1, 8) if rng.random() < 0.12 else rng.integers(8, 130))
        background = resize(backgrounds[rng.integers(len(backgrounds))], 560, 496)
        if faces is not None:
            start = rng.integers(len(real_faces))
            faces = real_faces[start : start + 30]
        picture, bars = draw_bundle(rng, background, shape, count, rng.uniform(30, 34), real_faces=faces)
        if len(bars):
            return Source.of(picture, bars)


def drawn_backgrounds(rng: np.random.Generator, count: int) -> list[Color]:
    return [draw_clutter(rng, 480, 400, pieces=int(rng.integers(0, 70))) for _ in range(count)]


def faces_in(photos: list[Source]) -> Array:
    """Cut-outs from the middle of solid ends, photo after photo."""
    faces = []
    for source in photos:
        factor, picture = source.levels[0]
        for x, y, _, shape, narrow, _ in source.bars[:30].tolist():
            if SHAPES[int(shape)] in ("round", "square", "rectangular"):
                side = max(2, round(narrow * factor * 0.58))
                faces.append(
                    resize(cv2.getRectSubPix(picture, (side, side), (x * factor, y * factor)), 32, 32)
                )
    return np.array(faces)
