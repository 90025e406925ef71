"""The generated warehouse: its items, and what lies at each of any number of locations."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np

from steel_inventory.domain.classification import BARS, EMPTY
from steel_inventory.domain.errors import InputError
from steel_inventory.simulation.loads.furniture import Body
from steel_inventory.simulation.loads.piece import Finish, Piece, make_piece
from steel_inventory.simulation.loads.scene import LoadKind, Scene, make_scene
from steel_inventory.simulation.loads.solids import cylinder

_GENERATED = re.compile(r"G-(\d{1,9})")
_BAR_RADIUS_M, _BAR_LENGTH_M, _DECK_M = 0.0125, 1.1, 0.165


@dataclass(frozen=True)
class Item:
    family: str
    length_m: float
    finish: Finish
    load: LoadKind  # how it is kept
    counts: range  # how many a location may hold
    taught_with: int = 5  # pieces, lying apart


@dataclass(frozen=True)
class Shelf:
    """The truth about one location."""

    item: str
    count: int
    seed: int
    ambient: float = 0.6  # in units of the light that a scene is drawn in
    strip: float = 1.0  # what the strip adds at full level
    tag: str = ""  # the text of the tag on its pallet


ITEMS = {
    "insulator": Item("insulator", 0.22, Finish((0.16, 0.24, 0.45), shine=0.15), "layer", range(3, 11)),
    "brace_band": Item("brace_band", 0.22, Finish((0.72, 0.7, 0.66), shine=0.2), "layer", range(3, 11)),
    "carton": Item("carton", 0.22, Finish((0.5, 0.66, 0.78)), "stack", range(12, 31), taught_with=2),
    "nut": Item("nut", 0.1, Finish((0.62, 0.36, 0.16)), "heap", range(40, 101)),
}
DEMO_SHELVES = {
    "A-01": Shelf(BARS, 92, seed=1),
    "A-02": Shelf("insulator", 12, seed=70, tag="PIN-11KV"),
    "A-03": Shelf("brace_band", 8, seed=3),
    "B-01": Shelf("insulator", 9, seed=13, ambient=0.01, strip=0.8, tag="PIN-22KV"),
    "B-02": Shelf(EMPTY, 0, seed=5),
    "B-03": Shelf("brace_band", 10, seed=6, ambient=0.01, strip=0.08),
    "C-01": Shelf("carton", 26, seed=7),
    "C-02": Shelf("nut", 80, seed=8),
}
_MISSION_RACKS = {
    "D1": (BARS, "carton", "nut", "insulator", EMPTY, "carton", "brace_band", BARS),
    "D2": ("insulator", "brace_band", EMPTY, "brace_band", "insulator", "brace_band", "carton", "insulator"),
    "E1": ("carton", "nut", BARS, "brace_band", "carton", "insulator", "nut", EMPTY),
    "E2": ("brace_band", "insulator", "carton", EMPTY, "insulator", "brace_band", "insulator", "brace_band"),
}
_DARK = {"D2-04": 0.8, "E2-08": 0.08}  # with what the strip adds there
_RENDERED_BARS = 92


def _drawn(item: str, seed: int, random: np.random.Generator) -> Shelf:
    count = int(random.choice(ITEMS[item].counts)) if item in ITEMS else _RENDERED_BARS * (item == BARS)
    return Shelf(item, count, seed)


def _mission_shelves() -> Iterator[tuple[str, Shelf]]:
    seeds = itertools.count(500)
    for rack, items in _MISSION_RACKS.items():
        for bay, (item, seed) in enumerate(zip(items, seeds, strict=False), 1):
            name, shelf = f"{rack}-{bay:02}", _drawn(item, seed, np.random.default_rng(seed))
            if name in _DARK:
                shelf = replace(shelf, ambient=0.01, strip=_DARK[name])
            yield name, replace(shelf, tag="PIN-11KV") if item == "insulator" else shelf


MISSION_SHELVES = dict(_mission_shelves())


def shelf_at(location: str) -> Shelf:
    """One of the demos', or `G-` and any number, which always holds the same load."""
    if shelf := DEMO_SHELVES.get(location) or MISSION_SHELVES.get(location):
        return shelf
    if not (found := _GENERATED.fullmatch(location)):
        known = ", ".join([*DEMO_SHELVES, *(f"{rack}-01 to {rack}-08" for rack in _MISSION_RACKS)])
        raise InputError(f"the simulation has no location '{location}', only {known}, and G-1, G-2 and so on")
    seed = 1000 + int(found[1])
    random = np.random.default_rng(seed)
    return _drawn(str(random.choice([*ITEMS, EMPTY])), seed, random)


@lru_cache(64)
def scene_of(shelf: Shelf) -> Scene:
    if shelf.item in ITEMS:
        return make_scene(shelf.seed, ITEMS[shelf.item].load, piece_of(shelf.item), shelf.count)
    bare = make_scene(shelf.seed, "empty")
    return replace(bare, bodies=(*bare.bodies, *_bundle(shelf))) if shelf.item == BARS else bare


def lessons() -> list[tuple[str, Scene, int | None]]:
    """What a site would lay out to teach each item: its name, the scene, and the pieces in it."""
    apart: list[tuple[str, Scene, int | None]] = [
        (name, make_scene(100 + number, "apart", piece_of(name), item.taught_with), item.taught_with)
        for number, (name, item) in enumerate(ITEMS.items())
    ]
    return [*apart, (BARS, scene_of(Shelf(BARS, 70, seed=99)), None)]


@cache
def piece_of(name: str) -> Piece:
    item = ITEMS[name]
    return make_piece(1, item.family, item.length_m, item.finish)


def _bundle(shelf: Shelf) -> list[Body]:
    """Bars packed round about their axis, which points at the aisle."""
    random, pitch_m = np.random.default_rng(shelf.seed), 2 * _BAR_RADIUS_M
    rows, columns = np.mgrid[-12:13, -12:13].reshape(2, -1)
    places = np.column_stack([columns + rows % 2 / 2, rows * np.sqrt(0.75)]) * pitch_m
    places = places[np.argsort(np.hypot(*places.T), kind="stable")[: shelf.count]]
    places[:, 1] += _DECK_M + _BAR_RADIUS_M - places[:, 1].min()
    bars = []
    for y_m, z_m in places:
        start_m, tone = -_BAR_LENGTH_M / 2 + random.normal(0, 0.008), random.uniform(0.85, 1.15)
        bar = cylinder(_BAR_RADIUS_M, (start_m, y_m, z_m), (start_m + _BAR_LENGTH_M, y_m, z_m))
        bars.append(Body(bar.triangles, Finish((0.4 * tone, 0.38 * tone, 0.38 * tone), mottle=0.25)))
    return bars
