import signal
from contextlib import closing
from functools import partial

import cv2
import psutil
import pytest

from steel_inventory.devices.driver_process import DriverProcess
from steel_inventory.domain.errors import DeviceError, EndOfInput
from steel_inventory.rigs.setup.cameras import CameraSettings
from steel_inventory.rigs.setup.sources import open_camera
from support.hardware import eventually
from support.pictures import scene


def driven(source, hung_after_sec=60):
    opening = partial(open_camera, CameraSettings(name="top", source=source), 10)
    return closing(DriverProcess(opening, hung_after_sec))


def drivers():
    return [each for each in psutil.Process().children() if is_a_living_driver(each)]


def is_a_living_driver(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE and DriverProcess.__module__ in process.cmdline()
    except psutil.NoSuchProcess:
        return False


def test_a_driver_that_dies_or_hangs_is_named_and_started_again(l515s):
    l515s.plug("001")
    with driven({"type": "l515", "serial": "001"}, hung_after_sec=3) as camera:
        for mishap, words in ((signal.SIGKILL, "has died"), (signal.SIGSTOP, "hung for 3 s")):
            eventually(lambda: camera.health().message == "streaming")
            assert camera.grab(0).depth.max() == camera.peek().max() == 1000
            (driver,) = drivers()
            driver.send_signal(mishap)
            with pytest.raises(DeviceError, match=words):
                camera.grab(0)
            assert camera.health().level == "error"
        eventually(lambda: camera.health().message == "streaming")
    assert l515s.events("001")[-1] == "stop"
    eventually(lambda: not drivers())


def test_frames_arrive_whole_and_stay_so_and_the_drivers_errors_arrive_as_they_are(tmp_path):
    pictures = [scene(), scene()[:50, :70]]
    for number, picture in enumerate(pictures):
        cv2.imwrite(str(tmp_path / f"{number}.png"), picture)
    with driven({"type": "photos", "paths": [tmp_path]}) as camera:
        frames = [camera.grab(0) for _ in pictures]
        assert all((frame.color == picture).all() for frame, picture in zip(frames, pictures, strict=True))
        with pytest.raises(EndOfInput):
            camera.grab(0)


def test_a_camera_that_cannot_be_opened_says_why(tmp_path):
    with driven({"type": "bag", "path": tmp_path / "absent"}) as camera:
        with pytest.raises(DeviceError, match="absent: no such bag"):
            camera.grab(0)
        assert camera.health().level == "error"
