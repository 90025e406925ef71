"""Simulated loads, as the counter gets them."""

from dataclasses import replace
from functools import cache

from steel_inventory.imaging.separation import load_in
from steel_inventory.perception.pieces.reference import make_reference
from steel_inventory.simulation.loads.camera import simulated_sweep
from steel_inventory.simulation.loads.piece import Finish, make_piece
from steel_inventory.simulation.loads.scene import make_scene

GREY_GREEN = Finish((0.5, 0.65, 0.6))


@cache
def piece(family, length_m=0.17):
    return make_piece(2_000_001, family, length_m, GREY_GREEN)


def sweep_of(scene, **settings):
    """Every other stop, which is enough and twice as quick."""
    sweep = simulated_sweep(scene, **settings)
    return replace(
        sweep, frames=tuple(frame for index, frame in enumerate(sweep.frames) if index % 7 % 2 == 0)
    )


@cache
def load_of(kind, item=None, count=0, seed=1, foreign=None):
    return load_in(sweep_of(make_scene(seed, kind, item, count, foreign=foreign)))


@cache
def five_apart(item, said=5):
    return make_reference(load_of("apart", item, 5), said)
