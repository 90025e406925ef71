"""A bundle seen end-on, drawn in 2D with exact labels. It needs no Blender."""

from dataclasses import dataclass

import cv2
import numpy as np

from steel_inventory.arrays import Array, Color
from steel_inventory.counting.result import SHAPES
from steel_inventory.synthetic.bar_ends import BarEnds, lay_bars

_SUBPIXEL_BITS = 3
_MIN_VISIBLE_SHARE = 0.25
_BARE_STEEL = np.array([[165, 160, 155], [120, 115, 110], [70, 100, 145], [205, 205, 200], [80, 80, 90]])


@dataclass(frozen=True)
class _Projection:
    """A pinhole camera whose vanishing point is where the bars' shafts run to."""

    middle: Array
    vanishing: Array
    to_pixels: Array  # 2 x 2, at the bundle's front
    distance: float

    def __call__(self, points: Array, depth: Array | float) -> Array:
        front = self.middle + points @ self.to_pixels
        pixels: Array = self.vanishing + (front - self.vanishing) * self.distance / (self.distance + depth)
        return pixels


def draw_bundle(
    rng: np.random.Generator, background: Color, shape: str, count: int, bar_px: float
) -> tuple[Color, Array]:
    """The picture, and a row of x, y, size and shape index for each end that shows."""
    height, width = background.shape[:2]
    ends = lay_bars(rng, shape, count)
    middle = np.array([width, height]) * rng.uniform(0.47, 0.53, 2)
    turn = rng.normal(0, 0.08)
    slant = np.diag(rng.uniform(0.86, 1.06, 2))
    project = _Projection(
        middle=middle,
        vanishing=middle + rng.normal(0, 4, 2) * bar_px,
        to_pixels=slant @ np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]) * bar_px,
        distance=rng.uniform(16, 40) + np.sqrt(count),
    )
    recess = rng.exponential(rng.uniform(0.1, 0.9), count).clip(0, 3.5)
    canvas = background.copy()
    owner = np.full((height, width), -1, np.int32)
    _draw_shafts(rng, canvas, owner, ends, recess, project, ribbed=shape == "round" and rng.random() < 0.7)

    outlines = project(ends.centres[:, None] + ends.outlines, recess[:, None, None])
    centres = project(ends.centres, recess[:, None])
    sizes = np.ptp(outlines, axis=1).mean(axis=1)
    _paint_faces(rng, canvas, owner, centres, sizes, recess)
    areas = np.array([cv2.contourArea(outline.astype(np.float32)) for outline in outlines])
    shows = np.bincount(owner[owner >= 0] // 2, minlength=count) > _MIN_VISIBLE_SHARE * areas
    labels = np.column_stack([centres + 0.5, sizes, np.full(count, SHAPES.index(shape))])
    return cv2.GaussianBlur(canvas, (0, 0), max(0.6, bar_px / 70)), labels[shows].astype(np.float32)


def draw_clutter(rng: np.random.Generator, width: int, height: int, pieces: int = 30) -> Color:
    """Beams, boxes, wires and tags on a blotchy ground."""
    tint = rng.uniform(40, 200) + rng.normal(0, 14, 3)
    canvas = (tint * (1 + 0.35 * _blotches(rng, width, height, width / 3)[..., None])).clip(0, 255)
    canvas = canvas.astype(np.uint8)
    for _ in range(pieces):
        color = (rng.uniform(10, 240) + rng.normal(0, 25, 3)).clip(0, 255).tolist()
        centre = rng.uniform(0, 1, 2) * [width, height]
        sides = width * np.exp(rng.uniform([-3, -6], [0, -1.5]))
        corners = cv2.boxPoints((centre.tolist(), sides.tolist(), rng.choice([0, 90, rng.uniform(0, 180)])))
        _fill(canvas, corners, color, cv2.LINE_AA)
    grain = 1 + rng.uniform(0.02, 0.2) * _blotches(rng, width, height, rng.uniform(4, 40))
    clutter: Color = (canvas * grain[..., None]).clip(0, 255).astype(np.uint8)
    return clutter


def _draw_shafts(
    rng: np.random.Generator,
    canvas: Color,
    owner: Array,
    ends: BarEnds,
    recess: Array,
    project: _Projection,
    ribbed: bool,
) -> None:
    """Paint cross-sections from far to near. `owner` gets 2n on end n, 2n + 1 in its bore, -1 elsewhere."""
    steel = _BARE_STEEL[rng.integers(len(_BARE_STEEL))] * rng.uniform(0.35, 0.9)
    glint = rng.normal(0, 0.08, 2)
    outermost = np.linalg.norm(ends.centres, axis=1)
    daylight = 0.12 + 0.88 * (outermost / max(outermost.max(), 1)) ** 6
    sections = [
        (depth, bar, index)
        for bar in range(len(recess))
        for index, depth in enumerate(recess[bar] + np.r_[0:3:0.25, 3:12:0.6])
    ]
    for depth, bar, index in sorted(sections, reverse=True):
        outline = project(ends.centres[bar] + ends.outlines[bar], depth)
        light = max(daylight[bar], np.exp(-depth / 1.6)) * (0.7 if ribbed and index % 2 else 1)
        _fill(canvas, outline, (steel * light * 0.6).tolist(), cv2.LINE_AA)
        lit_side = project(ends.centres[bar] + glint + ends.outlines[bar] * 0.86, depth)
        _fill(canvas, lit_side, (steel * light).tolist(), cv2.LINE_AA)
        if depth <= recess.max():
            _fill(owner, outline, [-1 if index else 2 * bar], cv2.LINE_8)
        if index == 0 and ends.bores is not None:
            _fill(owner, project(ends.centres[bar] + ends.bores[bar], depth), [2 * bar + 1], cv2.LINE_8)


def _paint_faces(
    rng: np.random.Generator, canvas: Color, owner: Array, centres: Array, sizes: Array, recess: Array
) -> None:
    rows, columns = np.nonzero(owner >= 0)
    bar, in_bore = np.divmod(owner[rows, columns], 2)
    count, (height, width), size = len(sizes), owner.shape, float(np.median(sizes))
    local = (np.stack([columns, rows], axis=1) - centres[bar]) / sizes[bar, None] * 2

    def along_random_axis() -> Array:
        angle = rng.uniform(0, 7) + rng.normal(0, rng.uniform(0.2, 3), count)
        position: Array = local[:, 0] * np.cos(angle)[bar] + local[:, 1] * np.sin(angle)[bar]
        return position

    def blotches(cell: float) -> Array:
        values: Array = _blotches(rng, width, height, cell)[rows, columns]
        return values

    steel = _BARE_STEEL[rng.integers(len(_BARE_STEEL))] + rng.normal(0, 5, (count, 3))
    coat = rng.uniform(20, 240, 3) if rng.random() < 0.6 else np.array([45, 85, 140])
    cover = (blotches(size / 2) * 2 + rng.uniform(-3, 4) + rng.normal(0, 0.7, count)[bar]).clip(0, 1)[:, None]
    across_cut = along_random_axis()
    shade = (rng.lognormal(0, rng.uniform(0.05, 0.25), count) * np.exp(-recess * rng.uniform(0.05, 0.4)))[bar]
    shade *= 1 + rng.uniform(0, 0.25) * along_random_axis()
    shade *= 1 + rng.uniform(0.02, 0.2) * blotches(size / 4) + rng.uniform(0, 0.1) * blotches(size / 14)
    shade *= 1 + rng.normal(0, rng.uniform(0, 0.3), count)[bar] * (across_cut > rng.uniform(0.1, 0.7))
    shade *= 1 + rng.uniform(0, 0.06) * np.sin(across_cut * rng.uniform(8, 20))
    shade *= 1 - rng.uniform(-0.1, 0.4) * (local**2).sum(axis=1).clip(0, 1) ** 4
    bore_light = rng.uniform(0.03, 0.2) + rng.uniform(0, 0.5) * along_random_axis().clip(0, 1) ** 2
    shade *= np.where(in_bore, bore_light, 1)
    canvas[rows, columns] = ((steel[bar] * (1 - cover) + coat * cover) * shade[:, None]).clip(0, 255)


def _blotches(rng: np.random.Generator, width: int, height: int, cell: float) -> Array:
    cell = max(cell, 1.5)
    coarse = rng.standard_normal((int(height / cell) + 2, int(width / cell) + 2), np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def _fill(image: Array, outline: Array, color: list[float], line: int) -> None:
    points = np.round(outline * 2**_SUBPIXEL_BITS).astype(np.int32)
    cv2.fillConvexPoly(image, points, color, line, _SUBPIXEL_BITS)
