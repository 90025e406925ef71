"""Training crops for the counter, from labelled photos, drawn bundles and pictures without bars."""

from dataclasses import dataclass, fields
from functools import cached_property

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.imaging.resizing import resize
from steel_inventory.learning.evaluation.variants import behind_black
from steel_inventory.learning.synthetic.covers import draw_cover
from steel_inventory.learning.training.augmenting import vary_resolution
from steel_inventory.learning.training.counter_sources import Source
from steel_inventory.learning.training.counter_targets import Targets, targets_for
from steel_inventory.learning.training.other_sites import as_at_another_site, stencilled, what_shows
from steel_inventory.perception.bars import layout

CROP_PX = 160
_SHARE_OF_DRAWINGS, _SHARE_WITHOUT_BARS = 0.28, 0.09  # the rest are photos
_SHARE_OF_DRAWINGS_WITH_FEW_SHAPES = 0.5
_SHARE_AT_OTHER_SCALES = 0.25
_SHARE_AT_HARD_PLACES = 0.35
_SHARE_COVERED, _SHARE_OUT_OF_FOCUS = 0.09, 0.02
_SHARE_SEEN_ASLANT = 0.18
_SHARE_FROM_AFAR, _WIDTHS_FROM_AFAR_PX = 0.035, (0.9, 2.6)
_SMALLEST_PIECE_PX = 36  # of a background: the search enlarges a photo about as much
_SHARE_OF_CLOSE_UPS = 0.15  # of the backgrounds
_FULL_WEIGHT_FROM_BARS = 100


@dataclass(frozen=True)
class Crop:
    color: Color
    bars: Array
    judged: Array  # for each cell: 1 where every end is labelled


@dataclass(frozen=True)
class Crops:
    photos: list[Source]
    drawings: list[Source]
    backgrounds: list[Color]
    close_ups: tuple[Color, ...] = ()  # of single ends, whose lettering and marks are no bars
    tempting: tuple[Color, ...] = ()  # pieces of background that the network took for bars

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, Array]:
        """`color`, and each of the targets."""
        colors, targets = zip(*(self.example(rng) for _ in range(size)), strict=True)
        return {"color": np.array(colors)} | {
            field.name: np.array([getattr(each, field.name) for each in targets], np.float32)
            for field in fields(Targets)
        }

    def example(self, rng: np.random.Generator) -> tuple[Color, Targets]:
        crop = self._crop(rng)
        color, bars, covered = crop.color, crop.bars, np.zeros_like(crop.judged)
        if len(bars) and rng.random() < _SHARE_COVERED:
            color, bars, covered = _covered(rng, crop, self.background(rng))
        bar_width_px = _typical_width(bars) if len(bars) else layout.BAR_WIDTH_PX
        blurred = rng.random() < _SHARE_OUT_OF_FOCUS
        if blurred:
            color = cv2.GaussianBlur(color, (0, 0), bar_width_px * rng.uniform(0.08, 0.25))
        color = vary_resolution(rng, color, bar_width_px)
        return color, targets_for(bars, crop.judged, covered, blurred)

    def background(self, rng: np.random.Generator) -> Color:
        if self.tempting and rng.random() < 0.4:
            return np.rot90(self.tempting[rng.integers(len(self.tempting))], int(rng.integers(4))).copy()
        pictures = (
            self.close_ups if self.close_ups and rng.random() < _SHARE_OF_CLOSE_UPS else self.backgrounds
        )
        picture = pictures[rng.integers(len(pictures))]
        longest_px = min(picture.shape[:2])
        side = int(np.exp(rng.uniform(*np.log([min(_SMALLEST_PIECE_PX, longest_px), longest_px + 0.5]))))
        side = max(side, 1)
        top, left = (rng.integers(length - side + 1) for length in picture.shape[:2])
        piece = resize(picture[top : top + side, left : left + side], CROP_PX, CROP_PX)
        return np.ascontiguousarray(np.rot90(piece, int(rng.integers(4))))

    def _crop(self, rng: np.random.Generator) -> Crop:
        kind = rng.random()
        if kind < _SHARE_WITHOUT_BARS:
            judged = np.ones((CROP_PX // layout.STRIDE,) * 2, np.float32)
            return Crop(self.background(rng), np.zeros((0, 6), np.float32), judged)
        is_drawn = kind < _SHARE_WITHOUT_BARS + self._share_of_drawings or not self.photos
        if is_drawn:
            source = self.drawings[rng.integers(len(self.drawings))]
        else:
            source = self.photos[np.searchsorted(self._photo_odds, rng.random())]
        any_turn = (source.is_round and not is_drawn) or rng.random() < 0.25
        if rng.random() < _SHARE_FROM_AFAR:
            return self._from_afar(rng, source)
        crop = _cut(rng, source, any_turn, _any_width(rng))
        color = crop.color
        if rng.random() < 0.65:
            color = behind_black(color, crop.bars, lambda: self.background(rng))
        if is_drawn:
            return Crop(stencilled(rng, color, crop.bars), crop.bars, crop.judged)
        return Crop(*as_at_another_site(rng, color, crop.bars), crop.judged)

    def _from_afar(self, rng: np.random.Generator, source: Source) -> Crop:
        """Too far to make out its ends, a whole bundle must not pass for one end."""
        crop = _cut(rng, source, False, np.exp(rng.uniform(*np.log(_WIDTHS_FROM_AFAR_PX))))
        color = behind_black(crop.color, crop.bars[:0], lambda: self.background(rng))
        return Crop(color, crop.bars[:0], crop.judged)

    @cached_property
    def _share_of_drawings(self) -> float:
        """Drawings must teach what the photos lack."""
        has_both_kinds = len({source.has_tubes for source in self.photos}) == 2
        return _SHARE_OF_DRAWINGS if has_both_kinds else _SHARE_OF_DRAWINGS_WITH_FEW_SHAPES

    @cached_property
    def _photo_odds(self) -> Array:
        """Cumulative. A photo of a few bars has less to teach, and solid ends are harder than tubes."""
        bars = np.array([min(len(source.bars), _FULL_WEIGHT_FROM_BARS) for source in self.photos])
        weights = np.sqrt(bars) * [1.0 if source.has_tubes else 1.6 for source in self.photos]
        odds: Array = weights.cumsum() / weights.sum()
        return odds


def _typical_width(bars: Array) -> float:
    return float(np.sqrt(bars[:, 2] * bars[:, 4]).mean())


def _covered(rng: np.random.Generator, crop: Crop, texture: Color) -> tuple[Color, Array, Array]:
    """The crop behind a tag or a hand, the ends that still show, and the cells where others are hidden."""
    color, bar_width_px = crop.color.copy(), _typical_width(crop.bars)
    at = crop.bars[rng.integers(len(crop.bars)), :2] + rng.normal(0, 0.7 * bar_width_px, 2)
    hidden = draw_cover(rng, color, at, bar_width_px, texture)
    shown, lost = what_shows(crop.bars, hidden)
    covered = np.zeros(crop.judged.shape, np.float32)
    for x, y, size in lost[:, :3] / layout.STRIDE:
        cv2.circle(covered, (int(x), int(y)), round(0.6 * size), (1,), -1)
    middles = slice(layout.STRIDE // 2, None, layout.STRIDE)
    return color, shown, covered * hidden[middles, middles]


def _any_width(rng: np.random.Generator) -> float:
    """Mostly those of the close look and of the second look, which is a little larger."""
    if rng.random() < _SHARE_AT_OTHER_SCALES:
        return float(np.exp(rng.uniform(*np.log(layout.SEEN_WIDTH_PX))))
    return layout.BAR_WIDTH_PX * rng.lognormal(0.1, 0.2)


def _cut(rng: np.random.Generator, source: Source, any_turn: bool, bar_width_px: float) -> Crop:
    zoom = bar_width_px / source.bar_width_px
    factor, level = next((level for level in source.levels[::-1] if level[0] >= zoom), source.levels[0])

    turn = rng.uniform(0, 2 * np.pi) if any_turn else rng.integers(4) * np.pi / 2 + rng.normal(0, 0.15)
    linear = zoom * _aslant(rng, source.is_round) @ _rotation(turn) @ np.diag([rng.choice([-1, 1]), 1])
    if len(source.hard_places) and rng.random() < _SHARE_AT_HARD_PLACES:
        middle = source.hard_places[rng.integers(len(source.hard_places))]
        middle = middle + rng.uniform(-0.3, 0.3, 2) * CROP_PX / zoom
    elif rng.random() < 0.85:
        middle = source.bars[rng.integers(len(source.bars)), :2] + rng.normal(0, CROP_PX / 5 / zoom, 2)
    else:
        middle = rng.uniform(0.1, 0.9, 2) * level.shape[1::-1] / factor
    shift = CROP_PX / 2 - linear @ middle

    bars = source.bars.copy()
    bars[:, :2] = bars[:, :2] @ linear.T + shift
    bars = bars[(np.abs(bars[:, :2] - CROP_PX / 2) < CROP_PX / 2 + zoom * bars[:, 2:3] / 2).all(axis=1)]
    bars[:, [2, 4]] *= zoom
    long_x, long_y = linear @ [np.cos(bars[:, 5]), np.sin(bars[:, 5])]
    bars[:, 5] = np.arctan2(long_y, long_x)

    color = cv2.warpAffine(level, _warp(linear / factor, shift), (CROP_PX, CROP_PX))
    to_cells = _warp(linear / source.mask_factor / layout.STRIDE, shift / layout.STRIDE)
    cells = (CROP_PX // layout.STRIDE,) * 2
    judged = cv2.warpAffine(source.judged, to_cells, cells, flags=cv2.INTER_NEAREST, borderValue=(1,))
    return Crop(color, bars, judged.astype(np.float32))


def _aslant(rng: np.random.Generator, is_round: bool) -> Array:
    """As seen from the side, or as a web page stretches a picture. Too much would make a square a flat."""
    spread = (0.2 if rng.random() < _SHARE_SEEN_ASLANT else 0.06) * (1 if is_round else 0.45)
    stretch, axis = np.exp(spread * np.clip(rng.normal(), -2, 2)), _rotation(rng.uniform(0, np.pi))
    aslant: Array = axis @ np.diag([stretch, 1 / stretch]) @ axis.T
    return aslant


def _rotation(turn: float) -> Array:
    return np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])


def _warp(linear: Array, shift: Array) -> Array:
    """Labels put a pixel's middle at 0.5; OpenCV puts it at 0."""
    return np.column_stack([linear, shift + linear @ [0.5, 0.5] - 0.5])
