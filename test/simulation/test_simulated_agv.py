import math

import pytest

from steel_inventory.rigs.setup.file import Rig
from steel_inventory.simulation.arm_controller import Point
from steel_inventory.simulation.floor_plan import level_at, pose_of, shelves_at
from steel_inventory.simulation.world import World

NORTH = math.pi / 2


@pytest.fixture
def world():
    return World(Rig(mission={"lift": {"highest_m": 2}}))


@pytest.mark.parametrize("name", ["A-01", "C-02", "D1-08", "E2-01", "G-1", "G-50", "G-51", "G-2200"])
def test_a_location_is_found_at_its_pose(name):
    pose = pose_of(name)
    assert shelves_at(pose.x_m, pose.y_m, pose.yaw_rad)[level_at(pose.shelf_height_m)] == name
    assert not shelves_at(pose.x_m, pose.y_m, -pose.yaw_rad)


@pytest.mark.parametrize("order", ["arm, drive", "drive, arm", "arm, lift", "arm", "drive, lift"])
def test_it_notices_any_move_with_the_arm_out(world, order):
    moves = {
        "arm": lambda: world.arm.command(["arm_slide"], [Point(0.1, 0.5)]),
        "lift": lambda: world.lift.command(["lift"], [Point(1, 1.2)]),
        "drive": lambda: world.drive_to(30, 0, NORTH),
    }
    for move in order.split(", "):
        moves[move]()
        world.advance(0.2)
    assert bool(world.moves_with_arm_out) == ("arm" in order and "," in order)


def test_an_aisle_is_blocked_for_good_or_once(world):
    world.set_faults(["blocked:A", "blocked_once:B-02"])
    poses = map(pose_of, ["A-02", "A-03", "B-02", "B-02"])
    assert [world.drive_to(pose.x_m, pose.y_m, NORTH).error_code for pose in poses] == [208, 208, 208, 0]
