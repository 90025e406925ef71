import cv2
import numpy as np
import pytest

from steel_inventory.imaging.photos import read_photo
from steel_inventory.rigs.setup.file import read_rig
from support.pictures import scene


def test_doctor_checks_everything_and_leaves_the_light_off(cli, l515s, gardasoft, tmp_path):
    l515s.plug("001", wall_mm=1130)
    l515s.plug("002", usb="2.1")
    (tmp_path / "rig.yaml").write_text(
        f"""
        cameras:
          - {{name: front, looks: front, source: {{type: l515, serial: 001}}}}
          - {{name: slow, source: {{type: l515, serial: 002}}}}
          - {{name: absent, source: {{type: l515, serial: 003}}}}
          - {{name: remote, source: {{type: topics, color_topic: /elsewhere}}}}
        light: {{dimmer: {{type: gardasoft, port: {gardasoft.port}}}}}
        counting: {{camera: front, region: [40, 40, 100, 50]}}
        counter: {{model: nowhere}}
        """
    )
    result = cli("doctor", tmp_path / "rig.yaml", "--out", tmp_path / "out", "--json")
    checks = {row["name"]: (row["status"], row["message"]) for row in result.rows}
    assert result.status == 1
    assert {name: status for name, (status, _) in checks.items()} == {
        "rig file": "ok",
        "counter": "failed",
        "classifier": "warning",
        "SDK": "ok",
        "trigger": "warning",
        "light": "ok",
        "front": "warning",
        "slow": "failed",
        "absent": "failed",
        "remote": "skipped",
        "mounts": "skipped",
    }
    for fact in (
        "usb 3.2",
        "at 1.13 m bars count from 100 mm",
        "the light makes no difference",
        "valid depth 1.0",
    ):
        assert fact in checks["front"][1]
    assert "USB 2.1" in checks["slow"][1]
    assert "connected: 001, 002" in checks["absent"][1]
    assert read_photo(tmp_path / "out/front_marked.jpg")[89, 45:135].min() > 200
    assert gardasoft.percent == 0


def test_doctor_names_a_misspelt_setting(cli, tmp_path):
    (tmp_path / "rig.yaml").write_text("ligth: {}")
    result = cli("doctor", tmp_path / "rig.yaml")
    assert (result.status, "ligth: unknown setting" in result.out) == (1, True)


SLIPS = {
    "arm.stops_m: 300 looks like millimetres; give metres, such as 0.3": "arm: {stops_m: [300, 450]}",
    "mount.rpy_rad: these look like degrees; in radians they are [0, 1.5708, 0]": (
        "cameras: [{name: a, source: {type: simulated}, mount: {parent_frame: f, rpy_rad: [0, 90, 0]}}]"
    ),
    "light.dimmer.frequency_hz: 200 Hz draws bands": (
        "light: {dimmer: {type: pwm, chip: absent, frequency_hz: 200}}"
    ),
    "location.xyz_m: 1100 looks like millimetres": "location: {size_m: [1, 1, 1], xyz_m: [750, 0, -1100]}",
}


@pytest.mark.parametrize("messages", [*([message] for message in list(SLIPS)[:3]), list(SLIPS)])
def test_doctor_names_slips_of_units_without_a_camera(cli, tmp_path, messages):
    (tmp_path / "rig.yaml").write_text("\n".join(SLIPS[message] for message in messages))
    said = cli("doctor", tmp_path / "rig.yaml").out
    assert [message for message in SLIPS if message in said] == messages


def test_suggested_limits_pass_the_good_frames_and_not_a_stray_bad_one(cli, tmp_path):
    for index, mean in enumerate(np.linspace(55, 70, 12)):
        cv2.imwrite(str(tmp_path / f"good_{index}.png"), scene(mean, seed=index))
    cv2.imwrite(str(tmp_path / "stray.png"), scene(200))
    (tmp_path / "rig.yaml").write_text(cli("quality", "--suggest", tmp_path).out)
    assert read_rig(tmp_path / "rig.yaml").gate.min_mean < 55
    rows = cli("quality", tmp_path, "--rig", tmp_path / "rig.yaml", "--json").rows
    assert [row["accepted"] for row in rows] == [True] * 12 + [False]
    assert "needs 10 good frames" in cli("quality", "--suggest", tmp_path / "stray.png").err
