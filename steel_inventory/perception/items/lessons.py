"""What is kept of the pictures that an item is taught from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.frames import Frame
from steel_inventory.imaging.resizing import reduced, rescale
from steel_inventory.imaging.separation import Load
from steel_inventory.imaging.sweep_folder import Sweep
from steel_inventory.perception.items.descriptions import Descriptions, PartDescriber
from steel_inventory.perception.items.foreground import things_in
from steel_inventory.perception.items.likeness import cues, voted
from steel_inventory.perception.items.load_views import best_views, cutouts_of
from steel_inventory.perception.items.matching import SURE
from steel_inventory.perception.items.parts import Kind, Part, cutout, scene, windows

_WINDOWS, _VIEWS_A_SWEEP, _THINGS_A_VIEW = 12, 4, 5
_MOST_BESIDE = 40
_UNCHANGED, _ROUGHLY_UNCHANGED = 0.45, 0.75  # in strangeness; outlines of clutter flicker
_UNMOVED = 0.015  # of the picture's width
_NEARLY_ALL = 0.8
_TILE_PX, _TILES = 128, (6, 4)


@dataclass(frozen=True)
class Lesson:
    parts: dict[Kind, list[Part]]
    described: dict[Kind, Descriptions]
    picture: Color  # what was learned, for people to check
    simulated: bool


def lesson_of_sweep(sweep: Sweep, load: Load, describe: PartDescriber) -> Lesson:
    """With cutouts too, by which a gateway's single view knows the item."""
    parts = {}
    if load.mask.any():
        cutouts = cutouts_of(best_views(sweep, load, _VIEWS_A_SWEEP), load)
        parts = {Kind.WINDOW: windows(load, _WINDOWS, _WINDOWS)} | ({Kind.CUTOUT: cutouts} if cutouts else {})
    top_view = np.where(load.mask[..., None], load.surface.color, load.surface.color // 3)
    described = {kind: describe(kind, each) for kind, each in parts.items()}
    return Lesson(parts, described, top_view, any(frame.simulated for frame in sweep.frames))


def lesson_of_pairs(
    frames: Iterable[Frame], describe: PartDescriber, min_valid_depth: float, is_empty: bool
) -> Lesson:
    scenes: list[Part] = []
    things: list[Part] = []
    views, places, simulated = [], [], False
    for frame in map(reduced, frames):
        scenes.append(scene(frame, min_valid_depth))
        simulated |= frame.simulated
        for thing in things_in(frame)[:_THINGS_A_VIEW] if scenes[-1].mask.any() else []:
            things.append(cutout(frame, thing))
            views.append(len(scenes))
            places.append(np.argwhere(thing.mask).mean(axis=0) / frame.size[0])
    parts, described = {Kind.SCENE: scenes}, {Kind.SCENE: describe(Kind.SCENE, scenes)}
    if things:
        seen = describe(Kind.CUTOUT, things)
        is_item = (
            np.zeros(len(things), bool) if is_empty else _is_the_item(seen, np.array(views), np.array(places))
        )
        beside = np.flatnonzero(~is_item)
        chosen = {
            Kind.CUTOUT: np.flatnonzero(is_item),
            Kind.BESIDE: beside[:: 1 + len(beside) // _MOST_BESIDE],
        }
        for kind, rows in chosen.items():
            if len(rows):
                parts[kind], described[kind] = [things[row] for row in rows], seen.rows(rows)
    return Lesson(parts, described, _contact_sheet(parts), simulated)


def _is_the_item(seen: Descriptions, views: Array, places: Array) -> Array:
    """The most prominent thing of each view, and those like it.

    If something stays put in all the views while another thing changes, it is furniture, however prominent.
    """
    strangeness, view_count = voted(cues(Kind.CUTOUT, seen, seen)), len(set(views))
    is_minor = np.append(False, np.diff(views) == 0)
    unchanged = np.where(is_minor | np.isnan(seen.size), _ROUGHLY_UNCHANGED, _UNCHANGED)[:, None]
    is_same = (strangeness < unchanged) & (np.linalg.norm(places[:, None] - places, axis=2) < _UNMOVED)
    stays = np.array([len(set(views[row])) >= _NEARLY_ALL * view_count for row in is_same])
    changes = ~stays & np.isfinite(seen.size)
    eligible = changes if len(set(views[changes])) >= _NEARLY_ALL * view_count else np.ones(len(seen), bool)
    rows = np.flatnonzero(eligible)
    mains = rows[np.unique(views[rows], return_index=True)[1]]
    is_item: Array = eligible & (strangeness[:, mains].min(axis=1) < SURE)
    is_item[mains] = True
    return is_item


def _contact_sheet(parts: dict[Kind, list[Part]]) -> Color:
    shown: Sequence[Color] = [part.color for part in parts[Kind.SCENE]]
    if Kind.CUTOUT in parts:
        shown = [part.color * part.mask[..., None] for part in parts[Kind.CUTOUT]]
    columns, rows = _TILES
    shown = shown[:: 1 + (len(shown) - 1) // (columns * rows)]
    sheet = np.zeros((_TILE_PX * (1 + (len(shown) - 1) // columns), _TILE_PX * columns, 3), np.uint8)
    for index, picture in enumerate(shown):
        tile = rescale(picture, (_TILE_PX - 4) / max(picture.shape[:2]))
        top, left = (_TILE_PX * at + 2 for at in divmod(index, columns))
        sheet[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
    return sheet
