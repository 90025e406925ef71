"""Training crops for the counter, from labelled photos, drawn bundles and pictures without bars."""

from dataclasses import dataclass

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.bars import SHAPES
from steel_inventory.imaging.resizing import resize
from steel_inventory.learning.evaluation.variants import behind_black
from steel_inventory.learning.training.augmenting import vary_camera, vary_light
from steel_inventory.learning.training.counter_sources import Source
from steel_inventory.learning.training.other_sites import as_at_another_site
from steel_inventory.perception.bars import layout

CROP_PX = 160
_SHARE_OF_PHOTOS, _SHARE_WITHOUT_BARS = 0.54, 0.07  # the rest are drawings
_SHARE_AT_OTHER_SCALES = 0.14
_SHARE_AT_HARD_PLACES = 0.55
_OVALNESS = 0.75
_CENTRED_WITHIN, _OFF_CENTRE_FROM, _DESCRIBED_WITHIN = 0.18, 0.32, 0.36  # in narrow sides


@dataclass(frozen=True)
class Crops:
    photos: list[Source]
    drawings: list[Source]
    backgrounds: list[Color]
    tempting: tuple[Color, ...] = ()  # pieces of background that the network took for bars

    def batch(self, rng: np.random.Generator, size: int) -> tuple[Array, Array]:
        crops = [self.crop(rng) for _ in range(size)]
        images = np.stack([layout.to_input(color) for color, _ in crops])
        return images, np.stack([targets_for(bars) for _, bars in crops])

    def crop(self, rng: np.random.Generator) -> tuple[Color, Array]:
        kind = rng.random()
        if kind < _SHARE_WITHOUT_BARS:
            color, bars = self.background(rng), np.zeros((0, 6), np.float32)
        elif kind < 1 - _SHARE_OF_PHOTOS or not self.photos:
            color, bars = _cut(
                rng, self.drawings[rng.integers(len(self.drawings))], any_turn=rng.random() < 0.3
            )
        else:
            source = self.photos[rng.integers(len(self.photos))]
            # Flat-sided bars are labelled by their upright box, which a free turn would change.
            color, bars = _cut(rng, source, any_turn=SHAPES[int(source.bars[0, 3])].startswith("round"))
            if rng.random() < 0.65:
                color = behind_black(color, bars, self.background(rng))
            color, bars = as_at_another_site(rng, color, bars)
        return vary_camera(rng, vary_light(rng, color, recolour_chance=0.35)), bars

    def background(self, rng: np.random.Generator) -> Color:
        if self.tempting and rng.random() < 0.4:
            return np.rot90(self.tempting[rng.integers(len(self.tempting))], int(rng.integers(4))).copy()
        picture = self.backgrounds[rng.integers(len(self.backgrounds))]
        side = int(min(picture.shape[:2]) * np.exp(rng.uniform(-1.8, 0)))
        top, left = (rng.integers(length - side + 1) for length in picture.shape[:2])
        piece = resize(picture[top : top + side, left : left + side], CROP_PX, CROP_PX)
        return np.ascontiguousarray(np.rot90(piece, int(rng.integers(4))))


def targets_for(bars: Array) -> Array:
    """Maps of: centred, judged (not unclear), near a bar, its offset x, y, gauge, slenderness and shape."""
    cells = CROP_PX // layout.STRIDE
    targets = np.zeros((8, cells, cells), np.float32)
    targets[1] = 1
    if not len(bars):
        return targets
    middles = (np.arange(cells, dtype=np.float32) + 0.5) * layout.STRIDE
    dx, dy = bars[:, 0] - middles[None, :, None], bars[:, 1] - middles[:, None, None]
    cos, sin = np.cos(bars[:, 5]), np.sin(bars[:, 5])
    # The middle of a flat bar is sharp across it but vague along it, so its target is an oval.
    is_flat = bars[:, 3] != SHAPES.index("angle")
    length = np.where(is_flat, 2 * bars[:, 2] / bars[:, 4] - 1, 1).clip(1) ** _OVALNESS
    squared = ((dx * cos + dy * sin) / length) ** 2 + (dy * cos - dx * sin) ** 2
    x, y, size, shape, narrow, _ = bars[squared.argmin(axis=2)].transpose(2, 0, 1)
    distance = np.sqrt(squared.min(axis=2))
    centred = distance <= np.maximum(_CENTRED_WITHIN * narrow, layout.STRIDE / np.sqrt(2))
    targets[0] = centred
    targets[1] = centred | (distance > np.maximum(_OFF_CENTRE_FROM * narrow, 0.95 * layout.STRIDE))
    targets[2] = centred | (distance < _DESCRIBED_WITHIN * narrow)
    targets[3], targets[4] = (x - middles[None]) / layout.STRIDE, (y - middles[:, None]) / layout.STRIDE
    targets[5] = np.log(np.sqrt(size * narrow) / layout.GAUGE_PX)
    targets[6], targets[7] = np.log(size / narrow) / 2, shape
    return targets


def _cut(rng: np.random.Generator, source: Source, any_turn: bool) -> tuple[Color, Array]:
    if rng.random() < _SHARE_AT_OTHER_SCALES:
        gauge_px = np.exp(rng.uniform(*np.log(layout.SEEN_GAUGE_PX)))
    else:
        gauge_px = layout.GAUGE_PX * rng.lognormal(0.03, 0.14)
    zoom = gauge_px / source.gauge_px
    factor, level = next((level for level in source.levels[::-1] if level[0] >= zoom), source.levels[0])

    turn = rng.uniform(0, 2 * np.pi) if any_turn else rng.integers(4) * np.pi / 2 + rng.normal(0, 0.15)
    stretch = rng.lognormal(0, 0.06 if SHAPES[int(source.bars[0, 3])].startswith("round") else 0.02)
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
    bars[:, [2, 4]] *= zoom
    long_x, long_y = linear @ [np.cos(bars[:, 5]), np.sin(bars[:, 5])]
    bars[:, 5] = np.arctan2(long_y, long_x)
    in_crop = (np.abs(bars[:, :2] - CROP_PX / 2) < CROP_PX / 2 + bars[:, 2:3] / 2).all(axis=1)
    return cv2.warpAffine(level, warp, (CROP_PX, CROP_PX)), bars[in_crop]
