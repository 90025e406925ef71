"""Training crops for the counter, from labelled photos, drawn bundles and pictures without bars."""

from dataclasses import dataclass

import cv2
import numpy as np

from steel_inventory.arrays import Array, Color
from steel_inventory.counting import layout
from steel_inventory.counting.result import SHAPES
from steel_inventory.resizing import rescale, resize
from steel_inventory.synthetic.bundle_picture import draw_bundle, draw_clutter
from steel_inventory.training.augmenting import vary_camera, vary_light

CROP_PX = 160
_PYRAMID_BAR_PX = (68.0, 48.0, 34.0, 24.0, 17.0, 12.0)
_SHARE_OF_PHOTOS, _SHARE_OF_DRAWINGS = 0.70, 0.22  # the rest show no bars
_SHARE_AT_OTHER_SCALES = 0.2
_SHARE_AT_HARD_PLACES = 0.6
_CENTRED_WITHIN, _OFF_CENTRE_FROM, _DESCRIBED_WITHIN = 0.18, 0.32, 0.36  # in bar sizes


@dataclass(frozen=True)
class Source:
    """A labelled picture at several sizes, so that a crop is never shrunk enough to alias."""

    levels: list[tuple[float, Color]]  # factor from the labels' pixels, and the picture; largest first
    bars: Array
    bar_px: float
    hard_places: tuple[tuple[float, float], ...] = ()

    @staticmethod
    def of(color: Color, bars: Array) -> "Source":
        bar_px = float(np.median(bars[:, 2]))
        factors = sorted({min(1.0, size / bar_px) for size in _PYRAMID_BAR_PX}, reverse=True)
        return Source([(factor, rescale(color, factor)) for factor in factors], bars, bar_px)


def drawn_source(rng: np.random.Generator, backgrounds: list[Color]) -> Source:
    shape = str(rng.choice(SHAPES, p=[0.46, 0.12, 0.1, 0.2, 0.12]))
    count = int(rng.integers(1, 8) if rng.random() < 0.12 else rng.integers(8, 130))
    background = resize(backgrounds[rng.integers(len(backgrounds))], 640, 544)
    return Source.of(*draw_bundle(rng, background, shape, count, bar_px=38))


def drawn_backgrounds(rng: np.random.Generator, count: int) -> list[Color]:
    return [draw_clutter(rng, 480, 400, pieces=int(rng.integers(0, 90))) for _ in range(count)]


@dataclass(frozen=True)
class Crops:
    photos: list[Source]
    drawings: list[Source]
    backgrounds: list[Color]

    def batch(self, rng: np.random.Generator, size: int) -> tuple[Array, Array]:
        crops = [self.crop(rng) for _ in range(size)]
        images = np.stack([layout.to_input(color) for color, _ in crops])
        return images, np.stack([targets_for(bars) for _, bars in crops])

    def crop(self, rng: np.random.Generator) -> tuple[Color, Array]:
        kind = rng.random()
        if kind < _SHARE_OF_PHOTOS + _SHARE_OF_DRAWINGS:
            sources = self.photos if kind < _SHARE_OF_PHOTOS else self.drawings
            color, bars = _cut(rng, sources[rng.integers(len(sources))])
            if rng.random() < 0.6:
                color = _behind_black(color, bars, self._background(rng))
        else:
            color, bars = self._background(rng), np.zeros((0, 4), np.float32)
        return vary_camera(rng, vary_light(rng, color, recolour_chance=0.35)), bars

    def _background(self, rng: np.random.Generator) -> Color:
        picture = self.backgrounds[rng.integers(len(self.backgrounds))]
        side = int(min(picture.shape[:2]) * np.exp(rng.uniform(-1.8, 0)))
        top, left = (rng.integers(length - side + 1) for length in picture.shape[:2])
        piece = resize(picture[top : top + side, left : left + side], CROP_PX, CROP_PX)
        return np.ascontiguousarray(np.rot90(piece, int(rng.integers(4))))


def targets_for(bars: Array) -> Array:
    """Maps of: centred, judged (not in the unclear ring), near a bar, its offset x, y, log size, shape."""
    cells = CROP_PX // layout.STRIDE
    targets = np.zeros((7, cells, cells), np.float32)
    targets[1] = 1
    bars = bars[(np.abs(bars[:, :2] - CROP_PX / 2) < CROP_PX / 2 + bars[:, 2:3] / 2).all(axis=1)]
    if not len(bars):
        return targets
    middles = (np.arange(cells, dtype=np.float32) + 0.5) * layout.STRIDE
    squared = (bars[:, 0] - middles[None, :, None]) ** 2 + (bars[:, 1] - middles[:, None, None]) ** 2
    x, y, size, shape = bars[squared.argmin(axis=2)].transpose(2, 0, 1)
    distance = np.sqrt(squared.min(axis=2))
    centred = distance <= np.maximum(_CENTRED_WITHIN * size, layout.STRIDE / np.sqrt(2))
    targets[0] = centred
    targets[1] = centred | (distance > _OFF_CENTRE_FROM * size)
    targets[2] = centred | (distance < _DESCRIBED_WITHIN * size)
    targets[3], targets[4] = (x - middles[None]) / layout.STRIDE, (y - middles[:, None]) / layout.STRIDE
    targets[5], targets[6] = np.log(size / layout.BAR_PX), shape
    return targets


def _cut(rng: np.random.Generator, source: Source) -> tuple[Color, Array]:
    if rng.random() < _SHARE_AT_OTHER_SCALES:
        bar_px = np.exp(rng.uniform(*np.log(layout.SEEN_BAR_PX)))
    else:
        bar_px = layout.BAR_PX * rng.lognormal(0, 0.14)
    zoom = bar_px / source.bar_px
    factor, level = next((level for level in source.levels[::-1] if level[0] >= zoom), source.levels[0])

    # Flat-sided bars are labelled by their upright box, which a free turn would change.
    is_round = SHAPES[int(source.bars[0, 3])].startswith("round")
    turn = rng.uniform(0, 2 * np.pi) if is_round else rng.integers(4) * np.pi / 2 + rng.normal(0, 0.15)
    stretch = rng.lognormal(0, 0.06)
    linear = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]) * zoom
    linear = np.diag([stretch * rng.choice([-1, 1]), 1 / stretch]) @ linear
    if source.hard_places and rng.random() < _SHARE_AT_HARD_PLACES:
        middle = rng.choice(source.hard_places) + rng.uniform(-0.3, 0.3, 2) * CROP_PX / zoom
    elif rng.random() < 0.85:
        middle = source.bars[rng.integers(len(source.bars)), :2] + rng.normal(0, CROP_PX / 5 / zoom, 2)
    else:
        middle = rng.uniform(0.1, 0.9, 2) * level.shape[1::-1] / factor
    shift = CROP_PX / 2 - linear @ middle

    # Labels put a pixel's middle at 0.5; OpenCV puts it at 0.
    from_level = linear / factor
    warp = np.column_stack([from_level, shift + from_level @ [0.5, 0.5] - 0.5])
    bars = source.bars.copy()
    bars[:, :2] = bars[:, :2] @ linear.T + shift
    bars[:, 2] *= zoom
    return cv2.warpAffine(level, warp, (CROP_PX, CROP_PX)), bars


def _behind_black(color: Color, bars: Array, background: Color) -> Color:
    """Labellers paint unlabelled bundles black. Real backgrounds are not, so put clutter there."""
    black = cv2.inRange(color, np.zeros(3), np.full(3, 4.0))
    black = cv2.dilate(cv2.erode(black, np.ones((7, 7), np.uint8)), np.ones((9, 9), np.uint8))
    if not black.any():
        return color
    for x, y, size, _ in bars:
        cv2.circle(black, (int(x), int(y)), int(size * 0.55), (0,), -1)
    return cv2.copyTo(background, black, color)
