"""Generated pieces, each in several loads, from which the form network learns."""

from contextlib import suppress
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import l515_lens
from steel_inventory.imaging.masks import bounds
from steel_inventory.imaging.separation import load_in
from steel_inventory.imaging.sweep_folder import Sweep
from steel_inventory.perception.items.form import WINDOW_PX, form_input, relief_of, window
from steel_inventory.simulation.loads.arranging import DoesNotFit
from steel_inventory.simulation.loads.camera import looking_down, render, sensed_color, sensed_depth
from steel_inventory.simulation.loads.piece import Piece, make_piece
from steel_inventory.simulation.loads.scene import LoadKind, Scene, make_scene
from steel_inventory.simulation.loads.shapes import TRAINING_FAMILIES

FIRST_SEED = 1_000_000  # tests and benchmarks stay below it
MEASURES = 4
_MORE_CARTONS_EVERY = 12


@dataclass(frozen=True)
class Example:
    family: int
    measures: Array  # logarithms of its three sides and its bulk, in tenths of a metre
    reliefs: list[Array]

    def varied_input(self, rng: Generator, which: int, zoom: float) -> Array:
        relief = self.reliefs[which].astype(np.float32)
        row, column = np.unravel_index(rng.choice(np.flatnonzero(relief[..., 0])), relief.shape[:2])
        square = window(relief, (float(column), float(row)), rng.uniform(0, 360), zoom * rng.normal(1, 0.01))
        square[..., 0] *= zoom
        square[..., 1] = _printed_on(square[..., 1], rng) * (square[..., 0] > 0)
        if rng.random() < 0.4:  # a real sensor rounds off edges
            square = cv2.GaussianBlur(square, (0, 0), rng.uniform(0.4, 0.9))
        return form_input(square[:, :: rng.choice([1, -1])])


def example_of(number: int) -> Example:
    seed = FIRST_SEED + number
    rng = np.random.default_rng(seed)
    piece = make_piece(seed, "carton" if number % _MORE_CARTONS_EVERY == 0 else None)
    plan: list[tuple[LoadKind, int]] = [("apart", 5), ("layer", int(rng.integers(6, 20)))]
    plan += [("stack" if piece.family == "carton" else "heap", int(rng.integers(20, 60)))]
    reliefs = []
    for kind, count in plan:
        # A finish of its own for each load, so that only the form is common to them.
        repainted = Piece(piece.family, piece.parts, make_piece(int(rng.integers(2**31))).finish)
        with suppress(DoesNotFit):
            load = load_in(_short_sweep(make_scene(int(rng.integers(2**31)), kind, repainted, count), rng))
            if load.mask.any():
                reliefs.append(
                    relief_of(load.heights_m, load.surface.color)[bounds(load.mask)].astype(np.float16)
                )
    measures = np.log(10 * np.array([*np.sort(piece.size_m), piece.hull_volume_m3 ** (1 / 3)]))
    return Example(TRAINING_FAMILIES.index(piece.family), measures.astype(np.float32), reliefs)


def _short_sweep(scene: Scene, rng: Generator) -> Sweep:
    """Six views fuse to nearly the surface that 28 do."""
    lens, frames = l515_lens(480), []
    for x_m in (-0.35, 0.0, 0.35):
        for y_m in (-0.2, 0.2):
            pose = looking_down(x_m, y_m, 1.094, tuple(rng.normal(0, 0.02, 3)))
            view = render(scene, pose, lens, 480, 270)
            pose[:3, 3] += rng.normal(0, 0.0015, 3)
            frames.append(Frame(sensed_color(view, rng), sensed_depth(view, rng), lens, pose=pose))
    return Sweep(scene.location_size_m, tuple(frames))


def _printed_on(shading: Array, rng: Generator) -> Array:
    """Labels and tape are not seams, and some lights show no seams at all."""
    marks = np.zeros_like(shading)
    for _ in range(rng.choice([0, 0, 4, 12])):
        corner = rng.integers(WINDOW_PX, size=2)
        cv2.rectangle(
            marks, corner.tolist(), (corner + rng.integers(2, 20, 2)).tolist(), rng.normal(0, 0.4), -1
        )
    softened = cv2.GaussianBlur(shading, (0, 0), rng.uniform(0.3, 1)) * rng.choice([0, 0.5, 1, 1.5])
    printed: Array = softened + marks - cv2.blur(marks, (7, 7))
    return printed
