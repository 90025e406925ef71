"""The rig's 29 views: four cameras in a line that look down at seven stops, and one that looks forward."""

import math
from dataclasses import dataclass

import numpy as np

from steel_inventory.learning.synthetic.scenes.meshes import QUARTER_TURN, Floats, pose, rotation
from steel_inventory.learning.synthetic.scenes.random_source import RandomSource
from steel_inventory.learning.synthetic.scenes.supports import Support

DOWN_CAMERAS = 4
STOPS = 7
VIEWS_PER_SCENE = 6
SPARE_VIEWS = 3


@dataclass(frozen=True)
class Intrinsics:
    width: int
    height: int
    fx: float
    fy: float
    ppx: float
    ppy: float

    def at_width(self, width: int) -> "Intrinsics":
        scale = width / self.width
        height = round(self.height * scale)
        # Pixel centres are at whole numbers, so the image's corner is at -0.5.
        ppx, ppy = (self.ppx + 0.5) * scale - 0.5, (self.ppy + 0.5) * height / self.height - 0.5
        return Intrinsics(width, height, self.fx * scale, self.fy * scale, ppx, ppy)

    def rays(self) -> Floats:
        """(row, column, xyz) in the optical frame: x right, y down, z = 1 ahead."""
        rows, columns = np.indices((self.height, self.width))
        return np.dstack([(columns - self.ppx) / self.fx, (rows - self.ppy) / self.fy, np.ones(rows.shape)])


L515_COLOR = Intrinsics(1920, 1080, fx=1355.84, fy=1355.14, ppx=959.34, ppy=568.45)


@dataclass(frozen=True, eq=False)
class View:
    """`pose` follows Blender: the camera looks along its -z, with y up."""

    name: str
    pose: Floats

    def offset_of(self, point: Floats) -> float:
        """How far from the picture's centre a point is: 1 at the border."""
        x, y, z = (point - self.pose[:3, 3]) @ self.pose[:3, :3]
        across, down = 2 * x * L515_COLOR.fx / L515_COLOR.width, 2 * y * L515_COLOR.fy / L515_COLOR.height
        return float(max(abs(across), abs(down)) / -z) if z < 0 else math.inf


def rig_views(random: RandomSource, support: Support, height: float) -> list[View]:
    """The forward view comes first."""
    distance = random.uniform(0.3, 0.75)
    lift = 1.7 * support.wall_height + random.uniform(0.12, 0.42)
    pitch = math.atan2(lift, distance + support.length / 4) * random.uniform(0.6, 1.1)
    turn = rotation(QUARTER_TURN - pitch, random.normal(0.03), random.normal(0.08))
    views = [View("forward", pose(turn, [random.normal(0.08), -support.length / 2 - distance, lift]))]
    yaw = random.integer(0, 3) * QUARTER_TURN
    for camera, x in enumerate(np.linspace(-0.33, 0.33, DOWN_CAMERAS) * support.width):
        turn = rotation(random.normal(0.07), random.normal(0.07), yaw + random.normal(0.05))
        for stop, y in enumerate(np.linspace(-0.38, 0.38, STOPS) * support.length):
            position = [x + random.normal(0.01), y + random.normal(0.01), height + random.normal(0.02)]
            views.append(View(f"down{camera}_stop{stop}", pose(turn, position)))
    return views


def candidate_views(random: RandomSource, views: list[View], focus: Floats) -> list[View]:
    """The views to render and a few spares: the forward one, then some that have `focus` in sight."""
    forward, *down = views
    down.sort(key=lambda view: max(view.offset_of(focus), 0.75) + random.uniform(0, 0.05))
    return [forward, *down[: VIEWS_PER_SCENE + SPARE_VIEWS - 1]]
