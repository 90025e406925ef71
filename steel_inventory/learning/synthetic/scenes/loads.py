"""The pieces of one class, and where each starts its fall."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from steel_inventory.learning.synthetic.scenes import finishes
from steel_inventory.learning.synthetic.scenes.bar_bundles import bar_bundle
from steel_inventory.learning.synthetic.scenes.brace_bands import brace_band
from steel_inventory.learning.synthetic.scenes.distractors import distractor
from steel_inventory.learning.synthetic.scenes.insulators import insulator
from steel_inventory.learning.synthetic.scenes.meshes import (
    QUARTER_TURN,
    Floats,
    Indices,
    Part,
    Shape,
    centred,
    extent,
    pose,
    rotation,
    vertices_of,
)
from steel_inventory.learning.synthetic.scenes.random_source import RandomSource
from steel_inventory.learning.synthetic.scenes.stage import Stage

BUILT_IN_ITEMS = ("insulator", "brace_band", "bars", "empty", "unknown")
MOST_PIECES = 28
CAMERA_CLEARANCE = 0.25

CadMesh = tuple[Floats, Indices]


@dataclass(frozen=True, eq=False)
class Piece:
    shape: Shape
    pose: Floats


def draw_load(
    item: str, random: RandomSource, stage: Stage, fewest: int, cad: Mapping[str, CadMesh]
) -> list[Piece]:
    if item in cad:
        return _loose(random, stage, [centred([Part(*cad[item], finishes.anything(random))])], fewest)
    if item == "empty":
        return []
    if item == "bars":
        return _bundles(random, stage)
    if item == "unknown":
        kinds = random.pick([1, 1, 2, 4, 7])
        shapes = [_under_cameras(centred(distractor(random)), stage) for _ in range(kinds)]
        return _loose(random, stage, shapes, fewest)
    makers: dict[str, Callable[[RandomSource], Shape]] = {"insulator": insulator, "brace_band": brace_band}
    return _loose(
        random, stage, [centred(makers[item](random)) for _ in range(random.pick([1, 1, 2]))], fewest
    )


def _under_cameras(shape: Shape, stage: Stage) -> Shape:
    scale = min(1.0, 0.9 * (stage.camera_height - CAMERA_CLEARANCE) / extent(shape)[2])
    return [part.scaled(scale, scale, scale) for part in shape]


def _loose(random: RandomSource, stage: Stage, shapes: list[Shape], fewest: int) -> list[Piece]:
    """Heaped about the stage's focus, or set out in rows."""
    deck = np.array([stage.support.width, stage.support.length])
    footprint = float(np.mean([np.prod(np.sort(extent(shape))[1:]) for shape in shapes]))
    most = int(np.clip(1.1 * deck.prod() / footprint, 1, MOST_PIECES))
    count = min(most, max(fewest, round(random.log_uniform(1, 1.5 * most))))
    if random.chance(0.2):
        return _in_rows(random, stage, shapes[0], count)
    spread = math.sqrt((count - 0.9) * footprint) * random.uniform(0.35, 0.7)
    upright_share = random.uniform(0, 1)
    pile = _Pile()
    for index in range(count):
        shape = shapes[index % len(shapes)]
        tilt = random.normal(0.05) if random.chance(upright_share) else random.angle()
        turn = rotation(x=tilt, z=random.angle())
        room = np.maximum(deck / 2 - np.abs(vertices_of(shape) @ turn.T).max(axis=0)[:2] - 0.03, 0)
        low, high = (np.clip(stage.focus[:2] + reach, -room, room) for reach in (-spread, spread))
        pile.add(shape, turn, low + (high - low) * random.generator.random(2))
    return pile.pieces


def _in_rows(random: RandomSource, stage: Stage, shape: Shape, count: int) -> list[Piece]:
    tall = extent(shape)[2] > 1.8 * extent(shape)[0]
    turn = rotation(x=QUARTER_TURN if tall else 0, z=random.integer(0, 3) * QUARTER_TURN)
    pitch = np.ptp(vertices_of(shape) @ turn.T, axis=0)[:2] + random.uniform(0.015, 0.05)
    columns, rows = np.maximum((np.array([stage.support.width, stage.support.length]) - 0.06) // pitch, 1)
    places = [
        np.array([column - (columns - 1) / 2, row - (rows - 1) / 2]) * pitch
        for column in range(int(columns))
        for row in range(int(rows))
    ]
    places.sort(key=lambda place: float(np.linalg.norm(place - stage.focus[:2])))
    pile = _Pile()
    for place in places[:count]:
        pile.add(shape, rotation(z=random.normal(0.04)) @ turn, place)
    return pile.pieces


def _bundles(random: RandomSource, stage: Stage) -> list[Piece]:
    """Mostly with their ends to the forward camera."""
    support = stage.support
    crosswise = support.kind != "belt" and random.chance(0.25)
    across, along = (support.length, support.width) if crosswise else (support.width, support.length)
    length = along * (random.shape(0.7, 0.88) if support.kind == "crate" else random.shape(0.85, 1.15))
    shape = _under_cameras(centred(bar_bundle(random, length, 0.6 * across)), stage)
    pitch = extent(shape)[0] + random.uniform(0.04, 0.1)
    count = random.integer(1, max(1, min(3, int((across - 0.06) / pitch))))
    room = max(0.0, (across - 0.06 - count * pitch) / 2)
    middle = np.clip(stage.focus[1 if crosswise else 0], -room, room)
    pile = _Pile()
    for index in range(count):
        offset, slide = middle + (index - (count - 1) / 2) * pitch, random.normal(0.015)
        yaw = random.normal(0.12 if count == 1 and support.kind == "pallet" else 0.015)
        place = np.array([slide, offset] if crosswise else [offset, slide])
        pile.add(shape, rotation(z=yaw + crosswise * QUARTER_TURN), place)
    return pile.pieces


class _Pile:
    """Starts each piece as low as it can go without touching another: overlapping bodies fly apart."""

    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self._bounds: list[tuple[Floats, Floats]] = []

    def add(self, shape: Shape, turn: Floats, place: Floats) -> None:
        vertices = vertices_of(shape) @ turn.T + np.append(place, 0)
        low, high = vertices.min(axis=0), vertices.max(axis=0)
        beneath = [top[2] for bottom, top in self._bounds if np.all((low < top)[:2] & (high > bottom)[:2])]
        lift = np.array([0, 0, max(beneath, default=0.0) + 0.01 - low[2]])
        self._bounds.append((low + lift, high + lift))
        self.pieces.append(Piece(shape, pose(turn, np.append(place, lift[2]))))
