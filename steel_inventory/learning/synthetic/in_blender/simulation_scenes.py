"""The simulated rigs' scenes: whole sweeps of a pallet, and single items on a belt."""

from dataclasses import replace

import numpy as np

from steel_inventory.learning.synthetic.in_blender.physics import settle
from steel_inventory.learning.synthetic.scenes.loads import Piece, draw_load
from steel_inventory.learning.synthetic.scenes.meshes import QUARTER_TURN, pose, rotation
from steel_inventory.learning.synthetic.scenes.random_source import RandomSource
from steel_inventory.learning.synthetic.scenes.rig_views import View, rig_views
from steel_inventory.learning.synthetic.scenes.stage import Stage, draw_stage

_CAMERA_HEIGHT = 0.85
_HEIGHT_OVER_BELT = 0.7


def pallet_scene(
    item: str, random: RandomSource, front_half_only: bool
) -> tuple[Stage, list[Piece], list[View]]:
    stage = _stage("pallet", random)
    if front_half_only:
        stage = replace(stage, focus=np.array([0, -0.3 * stage.support.length, 0.05]))
    pieces = draw_load(item, random, stage, 12, {})
    if item == "bars":
        pieces = [Piece(pieces[0].shape, pose(np.eye(3), np.array([0, 0, pieces[0].pose[2, 3]])))]
    pieces = [piece for piece in pieces if not front_half_only or piece.pose[1, 3] < -0.15]
    forward = View(
        "forward", pose(rotation(x=QUARTER_TURN - 0.14), [0, -stage.support.length / 2 - 0.5, 0.19])
    )
    down = rig_views(random, stage.support, _CAMERA_HEIGHT)[1:]
    return stage, settle(pieces, stage) if pieces else [], [forward, *down]


def belt_scene(
    item: str, stage_random: RandomSource, load_random: RandomSource
) -> tuple[Stage, list[Piece], list[View]]:
    """One piece in the middle of the picture. The same `stage_random` give the same belt under every item."""
    stage, middle = _stage("belt", stage_random), 0.3
    pieces = [
        Piece(piece.shape, pose(piece.pose[:3, :3], np.array([0, middle, piece.pose[2, 3]])))
        for piece in draw_load(item, load_random, stage, 1, {})[:1]
    ]
    view = View(item, pose(rotation(z=QUARTER_TURN), [0, middle, _HEIGHT_OVER_BELT]))
    return stage, settle(pieces, stage) if pieces else [], [view]


def bars_in(pieces: list[Piece]) -> int:
    return sum(bool(np.ptp(part.vertices[:, 1]) > 0.5) for piece in pieces for part in piece.shape)


def _stage(support: str, random: RandomSource) -> Stage:
    while (stage := draw_stage(random)).support.kind != support:
        pass
    return replace(stage, camera_height=_CAMERA_HEIGHT, focus=np.array([0, 0, 0.05]), led_watts=12.0)
