import numpy as np
import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.poses import pose_from
from steel_inventory.imaging.sweep_folder import write_sweep
from steel_inventory.rigs.setup.file import read_rig
from steel_inventory.services.calibration import _placed, calibrate, check_mounts, write_mounts
from support.board_scene import BOARD, swept, view

RIG = """\
# The AGV in hall 2
location: {xyz_m: [0.75, 0, -1.094], size_m: [1.3, 1.1, 0.7]}
cameras:
  - name: front
    looks: front
    source: {type: l515, serial: 00123450}  # replaced in May
    mount: {parent_frame: head, xyz_m: [0.05, 0, 0], rpy_rad: [0, 0.15, 0]}
  - name: left
    source: {type: l515, serial: f0000001}
    mount: {parent_frame: head, xyz_m: [0, 0.22, 0], rpy_rad: [0, 1.5708, 0]}
  - name: middle
    source: {type: l515, serial: f0000002}
    mount:
      parent_frame: head
      rpy_rad: [0, 1.5708, 0]
  - name: right
    source: {type: l515, serial: f0000003}
    mount: {parent_frame: head, xyz_m: [0, -0.22, 0], rpy_rad: [0, 1.5708, 0]}
"""
DOWN = ("left", "middle", "right")


@pytest.fixture
def rig_file(tmp_path):
    (tmp_path / "rig.yaml").write_text(RIG)
    return tmp_path / "rig.yaml"


def knocked(rig, name, xyz_mm=(0, 0, 0), rpy_deg=(0, 0, 0)):
    knock = pose_from(np.array(xyz_mm) / 1000, np.radians(rpy_deg))
    cameras = [
        c.model_copy(update={"mount": _placed(c.mount, c.mount.pose @ knock)}) if c.name == name else c
        for c in rig.cameras
    ]
    return rig.model_copy(update={"cameras": tuple(cameras)})


def worst_error_mm(true_rig, rig):
    """How far a point on the pallet lands from where it is."""
    points = np.array([[x, y, 0.95, 1] for x in (-0.5, 0.5) for y in (-0.3, 0.3)])
    errors = [points @ (true_rig.camera_pose(name, 0.75) - rig.camera_pose(name, 0.75)).T for name in DOWN]
    return 1000 * np.linalg.norm(errors, axis=-1).max()


@pytest.mark.parametrize(("rpy_deg", "printed_at"), [((2, -1.5, 1), 1.0), ((180, 1, 0), 0.94)])
def test_it_finds_a_knocked_mount_whatever_the_size_of_the_print(rig_file, rpy_deg, printed_at):
    rig = read_rig(rig_file)
    true_rig = knocked(rig, "left", (6, -9, 12), rpy_deg)
    found = calibrate(rig, swept(true_rig, rig, np.random.default_rng(0), printed_at=printed_at))
    copy = write_mounts(rig_file, found)

    assert worst_error_mm(true_rig, rig) > 30
    assert worst_error_mm(true_rig, read_rig(rig_file)) < 3
    assert [each.views for each in found] == [0, 3, 3, 3]
    assert copy.read_text() == RIG
    assert rig_file.read_text().splitlines()[:8] == RIG.splitlines()[:8]


def test_a_head_that_hangs_askew_is_levelled(rig_file):
    rig = read_rig(rig_file)
    askew = pose_from((0, 0, 0), (0.02, 0, 0))
    cameras = [c.model_copy(update={"mount": _placed(c.mount, askew @ c.mount.pose)}) for c in rig.cameras]
    true_rig = rig.model_copy(update={"cameras": tuple(cameras)})
    write_mounts(rig_file, calibrate(rig, swept(true_rig, rig, np.random.default_rng(0))))
    assert (worst_error_mm(true_rig, rig) > 20, worst_error_mm(true_rig, read_rig(rig_file)) < 4) == (
        True,
        True,
    )


@pytest.mark.parametrize(
    ("scene", "message"),
    [
        ({"stops": (0,)}, "no view shows the whole board"),
        ({"stops": (3,)}, "left must see the whole board from two stops"),
        ({"board_at": lambda stop: pose_from((0, 0.03 * (stop == 3), 0)) @ BOARD}, "board m"),
        ({"stops": (3, 4), "board_at": lambda _: pose_from((0, 0, 0), (0, 0.08, 0)) @ BOARD}, "Lay it level"),
    ],
)
def test_a_sweep_that_cannot_give_true_mounts_is_refused(rig_file, scene, message):
    rig = read_rig(rig_file)
    with pytest.raises(InputError, match=message):
        calibrate(rig, swept(rig, rig, np.random.default_rng(0), **scene))


@pytest.mark.parametrize(
    ("knock", "verdict"),
    [
        ({"xyz_mm": (1, 2, -1), "rpy_deg": (0.1, 0.1, 0)}, "left, middle, right agree within"),
        ({"rpy_deg": (0, 1, 0)}, "right may have been knocked"),
        ({"rpy_deg": (3, 0, 0)}, "right may have been knocked"),
        ({"rpy_deg": (40, 0, 0)}, "right may have been knocked"),
        ({"xyz_mm": (15, 0, 0)}, "right may have been knocked"),
        ({"xyz_mm": (0, 15, 0)}, "right may have been knocked"),
    ],
)
def test_overlapping_pictures_show_which_camera_was_knocked(rig_file, knock, verdict):
    rig, rng = read_rig(rig_file), np.random.default_rng(0)
    true_rig = knocked(rig, "right", **knock)
    status, message = check_mounts(
        rig, {name: view(name, true_rig.camera_pose(name, 0), rng) for name in DOWN}
    )
    assert (status, message[: len(verdict)]) == ("ok" if "agree" in verdict else "failed", verdict)


def test_a_bare_floor_proves_nothing(rig_file):
    rig, rng = read_rig(rig_file), np.random.default_rng(0)
    frames = {name: view(name, rig.camera_pose(name, 0), rng, speckled=False) for name in DOWN}
    assert check_mounts(rig, frames)[0] == "skipped"


def test_the_command_prints_the_board_and_changes_the_rig_file_only_when_told(cli, rig_file, tmp_path):
    assert cli("calibrate", "--board", tmp_path / "board.pdf").status == 0
    assert b"/MediaBox [ 0 0 1190.5" in (tmp_path / "board.pdf").read_bytes()  # A3, in points
    assert "does not exist yet" in cli("calibrate", "--board", tmp_path / "board.pdf").err

    rig = read_rig(rig_file)
    sweep = swept(knocked(rig, "right", (0, 0, 10)), rig, np.random.default_rng(0), stops=(3, 4))
    write_sweep(tmp_path / "sweep", sweep)
    rows = cli("calibrate", rig_file, tmp_path / "sweep", "--json").rows
    assert [row["moved_mm"] for row in rows] == pytest.approx([0, 0, 0, 10], abs=3)
    assert rig_file.read_text() == RIG
    assert "front did not see the board" in cli("calibrate", rig_file, tmp_path / "sweep", "--write").err
    assert list(read_rig(rig_file).cameras[3].mount.xyz_m) == rows[3]["xyz_m"]
