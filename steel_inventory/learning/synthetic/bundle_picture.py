"""A bundle seen end-on, drawn with exact labels. It needs no Blender."""

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.bars import SHAPES
from steel_inventory.learning.synthetic.bar_ends import BarEnds, lay_bars
from steel_inventory.learning.synthetic.bundle_geometry import SHAFT, Projection, Surface, look_at
from steel_inventory.learning.synthetic.bundle_shading import Shading
from steel_inventory.learning.synthetic.clutter import draw_obstacles

MIN_VISIBLE_SHARE = 0.2


def draw_bundle(
    rng: np.random.Generator,
    background: Color,
    shape: str,
    count: int,
    bar_width_px: float,
    rough: bool = True,
    real_faces: Array | None = None,
    tags: bool = True,
) -> tuple[Color, Array]:
    """The picture, and a row of labels (see `LabelledPhoto`) for each end that shows.

    A rough bundle may be of any material, and be seen obliquely, with ends far back, behind tags and wire,
    or in glare.
    """
    height, width = background.shape[:2]
    ends = lay_bars(rng, shape, count)
    project = _camera(rng, ends, np.array([width, height]), bar_width_px, rough)
    is_uneven = rough and rng.random() < (0.85 if shape == "round" else 0.6)
    unevenness = rng.uniform(0.05, 1.1 if is_uneven else 0.2) / ends.slenderness**2
    recess = rng.exponential(unevenness, count).clip(0, 3.5)
    surface = look_at(ends, recess, project, width, height)

    canvas = background.copy()
    shading = Shading(rng, ends, surface, bar_width_px)
    is_plain = rough and rng.random() < (0.2 if shape == "round" else 0.4)
    colours = shading.plain_colours() if is_plain else shading.colours(real_faces)
    canvas[surface.rows, surface.columns] = colours.clip(0, 255)
    hidden = np.zeros((height, width), bool)
    if rough and rng.random() < 0.4:
        hidden = draw_obstacles(rng, canvas, project(ends.centres, recess[:, None]), bar_width_px, tags)
    if rough and rng.random() < 0.2:
        canvas = with_glare(rng, canvas)
    picture = cv2.GaussianBlur(canvas, (0, 0), max(0.6, bar_width_px / 60))
    return picture, _labels(ends, recess, project, surface, hidden)


def with_glare(rng: np.random.Generator, color: Color) -> Color:
    """The veil that a lamp or a window just outside the picture lays over it."""
    veil = (rng.uniform(0, 1, (3, 3, 1)) ** 2 * rng.uniform(0.2, 0.7) * rng.uniform(0.6, 1, 3)).astype(
        np.float32
    )
    spread: Array = cv2.resize(veil, color.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return np.asarray(cv2.convertScaleAbs(color + (255 - color) * spread))


def _camera(
    rng: np.random.Generator, ends: BarEnds, picture: Array, bar_width_px: float, rough: bool
) -> Projection:
    middle = picture * rng.uniform(0.47, 0.53, 2)
    distance = rng.uniform(14, 45) + np.ptp(ends.centres, axis=0).max()
    is_oblique = rough and rng.random() < 0.25
    tilt, towards = rng.uniform(0, 0.8 if is_oblique else 0.25 if rough else 0.1), rng.uniform(0, 7)
    sideways = np.array([np.cos(towards), np.sin(towards)])
    foreshortening = np.eye(2) - (1 - np.cos(tilt)) * np.outer(sideways, sideways)
    roll = rng.normal(0, 0.06) + rng.integers(2) * np.pi * (ends.shape == "angle")
    rolling = np.array([[np.cos(roll), np.sin(roll)], [-np.sin(roll), np.cos(roll)]])
    vanishing = middle + sideways * np.sin(tilt) * distance * bar_width_px * 0.7
    return Projection(middle, vanishing, rolling @ foreshortening * bar_width_px, distance)


def _labels(ends: BarEnds, recess: Array, project: Projection, surface: Surface, hidden: Array) -> Array:
    """As people label photos: a half-hidden end is marked in the middle of what shows."""
    count = len(recess)
    shows = (surface.part != SHAFT) & ~hidden[surface.rows, surface.columns]
    bar = surface.bar[shows]
    pixels = np.bincount(bar, minlength=count)
    outlines = project(ends.centres[:, None] + ends.outlines, recess[:, None, None]).astype(np.float32)
    share = pixels / np.array([cv2.contourArea(outline) for outline in outlines])
    centres = project(ends.centres, recess[:, None])
    if ends.shape != "angle":
        sums = [np.bincount(bar, along[shows], count) for along in (surface.columns, surface.rows)]
        centres = np.stack(sums, axis=1) / pixels.clip(1)[:, None]
    widths = np.linalg.svd(project.to_pixels)[1].mean() * project.distance / (project.distance + recess)
    shapes = np.full(count, SHAPES.index(ends.shape))
    long_x, long_y = (np.column_stack([np.cos(ends.turns), np.sin(ends.turns)]) @ project.to_pixels).T
    sizes, narrows = widths * ends.slenderness, widths / ends.slenderness
    labels = np.column_stack([centres + 0.5, sizes, shapes, narrows, np.arctan2(long_y, long_x)])
    in_picture = ((centres >= 0) & (centres < surface.picture_shape[::-1])).all(axis=1)
    shown: Array = labels[(share > MIN_VISIBLE_SHARE) & in_picture].astype(np.float32)
    return shown
