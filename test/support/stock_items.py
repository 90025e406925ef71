"""Generated items, and sweeps of them."""

from dataclasses import replace
from functools import cache

from steel_inventory.imaging.separation import load_in
from steel_inventory.simulation.loads.camera import simulated_sweep
from steel_inventory.simulation.loads.piece import Finish, make_piece
from steel_inventory.simulation.loads.scene import make_scene

_GREY = Finish((0.55, 0.55, 0.5))
PIECES = {
    "brick": make_piece(1, "brick", 0.16, _GREY),
    "long brick": make_piece(1, "brick", 0.25, _GREY),
    "red brick": make_piece(1, "brick", 0.16, Finish((0.2, 0.25, 0.7))),
    "nut": make_piece(2, "nut", 0.14, _GREY),
}


def sweep_of(scene, seed=0, real=False):
    """Every third view is enough here. Without their mark, renders stand in for a real camera."""
    sweep = simulated_sweep(scene, seed)
    return replace(sweep, frames=tuple(replace(frame, simulated=not real) for frame in sweep.frames[::3]))


@cache
def swept(item, kind="apart", count=5, seed=0, real=False):
    """The sweep and its load."""
    sweep = sweep_of(make_scene(seed, kind, PIECES.get(item), count), seed, real)
    return sweep, load_in(sweep)
