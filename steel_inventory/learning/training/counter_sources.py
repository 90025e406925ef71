"""The pictures that the counter's training crops are cut from."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from scipy.spatial import cKDTree

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.bars import SHAPES
from steel_inventory.imaging.resizing import rescale, resize
from steel_inventory.learning.synthetic.bundle_picture import draw_bundle
from steel_inventory.learning.synthetic.clutter import draw_clutter
from steel_inventory.learning.synthetic.textures import SUBPIXEL_BITS, fixed_point

_PYRAMID_WIDTHS_PX = (44.0, 31.0, 23.0, 17.0, 12.0, 8.5, 6.0, 4.2, 2.6, 1.7, 1.1)
_MASK_WIDTH_PX = 6.0
_SHARES_OF_SHAPES = (0.22, 0.14, 0.16, 0.22, 0.11, 0.15)
_CROWDED_WITHIN = 0.72  # of a narrow side, between centres
_LABELLED_WITHIN = 0.75  # in sizes, from a labelled centre
_JUNK_BELOW = 0.35  # of the size of the labels around
_CLOSE_UP_FROM_PX, _CLOSE_UPS_A_PHOTO = 50, 4


@dataclass(frozen=True)
class Source:
    """A labelled picture at several sizes, so that a crop is never shrunk enough to alias."""

    levels: list[tuple[float, Color]]  # factor from the labels' pixels, and the picture; largest first
    bars: Array
    bar_width_px: float
    half_hidden: Array  # places, as are the mistakes
    mistakes: Array
    judged: Array  # 1 where every end is labelled, at `mask_factor`

    @staticmethod
    def of(color: Color, bars: Array) -> "Source":
        _, around = cKDTree(bars[:, :2]).query(bars[:, :2], k=list(range(1, min(5, len(bars)) + 1)))
        bars = bars[bars[:, 2] >= _JUNK_BELOW * np.median(bars[around, 2], axis=1)]
        bar_width_px = float(np.median(np.sqrt(bars[:, 2] * bars[:, 4])))
        factors = sorted({min(1.0, size / bar_width_px) for size in _PYRAMID_WIDTHS_PX}, reverse=True)
        to_next = np.ravel(cKDTree(bars[:, :2]).query(bars[:, :2], k=[2])[0])
        mask_shape = np.ceil(np.array(color.shape[:2]) * _MASK_WIDTH_PX / bar_width_px).astype(int)
        return Source(
            levels=[(factor, rescale(color, factor)) for factor in factors],
            bars=bars,
            bar_width_px=bar_width_px,
            half_hidden=bars[to_next < _CROWDED_WITHIN * bars[:, 4], :2],
            mistakes=np.zeros((0, 2)),
            judged=np.ones(mask_shape, np.uint8),
        )

    @property
    def mask_factor(self) -> float:
        return _MASK_WIDTH_PX / self.bar_width_px

    @cached_property
    def hard_places(self) -> Array:
        return np.vstack([self.half_hidden, self.mistakes])

    @cached_property
    def shape(self) -> str:
        return SHAPES[int(np.median(self.bars[:, 3]))]

    @property
    def is_round(self) -> bool:
        return self.shape.startswith("round")

    @property
    def has_tubes(self) -> bool:
        return self.shape.endswith("tube")

    def discs(self, xy: Array, radii: Array) -> Array:
        """A mask like `judged`."""
        mask = np.zeros_like(self.judged)
        for (x, y), radius in zip(xy * self.mask_factor - 0.5, radii * self.mask_factor, strict=True):
            centre = fixed_point(np.array([x, y])).tolist()
            cv2.circle(mask, centre, int(fixed_point(radius)), (1,), -1, cv2.LINE_8, SUBPIXEL_BITS)
        return mask

    def judged_only_at_its_labels(self) -> "Source":
        """People label the stack in front. Until a network can tell, anything else may be an end."""
        labelled = self.discs(self.bars[:, :2], _LABELLED_WITHIN * self.bars[:, 2])
        return replace(self, judged=labelled)


def drawn_source(rng: np.random.Generator, backgrounds: list[Color], real_faces: Array) -> Source:
    """Some ends wear a photographed face, or the network would take all that looks real for round."""
    shape = str(rng.choice(SHAPES, p=_SHARES_OF_SHAPES))
    faces = real_faces if len(real_faces) and rng.random() < 0.4 else None
    while True:
        count = int(rng.integers(1, 8) if rng.random() < 0.16 else rng.integers(8, 130))
        background = resize(backgrounds[rng.integers(len(backgrounds))], 560, 496)
        if faces is not None:
            start = rng.integers(len(real_faces))
            faces = real_faces[start : start + 30]
        picture, bars = draw_bundle(
            rng, background, shape, count, rng.uniform(30, 34), real_faces=faces, tags=False
        )
        if len(bars):
            return Source.of(picture, bars)


def drawn_backgrounds(rng: np.random.Generator, count: int) -> list[Color]:
    """One in eight is plain, as in a catalogue."""
    return [
        draw_clutter(rng, 480, 400, pieces=int(rng.integers(0, 70)))
        if number % 8
        else np.full((400, 480, 3), rng.choice([255, 255, int(rng.integers(256))]), np.uint8)
        for number in range(1, count + 1)
    ]


def close_ups_in(color: Color, bars: Array) -> list[Color]:
    """A few of the photo's large ends, each alone."""
    large = bars[bars[:, 4] >= _CLOSE_UP_FROM_PX]
    chosen = large[:: len(large) // _CLOSE_UPS_A_PHOTO + 1]
    return [
        cv2.getRectSubPix(color, (round(side),) * 2, (x, y)) for x, y, side in chosen[:, [0, 1, 4]].tolist()
    ]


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
