import time
from contextlib import ExitStack, closing

import pytest

from steel_inventory.devices.realsense import camera as driver
from steel_inventory.devices.realsense.settings import L515Settings
from steel_inventory.domain.errors import DeviceError
from support.hardware import eventually


@pytest.fixture
def connect(l515s, monkeypatch):
    monkeypatch.setattr(driver, "_RETRY_SEC", 0.2)
    with ExitStack() as stack:

        def open_camera(serial="0123", timeout_sec=20, **settings):
            settings = L515Settings(type="l515", serial=serial, **{"stall_sec": 1.0} | settings)
            return stack.enter_context(closing(driver.RealSenseCamera(settings, "optical", timeout_sec)))

        yield open_camera


def says(camera, text):
    return eventually(lambda: text in (health := camera.health()).message and health)


def test_it_streams_full_size_with_everything_locked(l515s, connect):
    l515s.plug("0123", holes=0.25)
    camera = connect(external_trigger=True)
    frame = camera.grab(time.monotonic())
    assert (frame.depth.max(), frame.intrinsics.fx, frame.frame_id) == (1000, 135.6, "optical")
    assert camera.health().values["valid depth"] == pytest.approx(0.75, abs=0.05)
    assert l515s.events("0123") == [
        "inter_cam_sync_mode=1",
        "visual_preset=5",
        "start [('color', 1920, 1080, 'bgr8', 30), ('depth', 1024, 768, 'z16', 30)]",
        "min_distance=250",
        "enable_auto_exposure=0",
        "auto_exposure_priority=0",
        "enable_auto_white_balance=0",
        "exposure=100",
        "gain=256",
        "white_balance=4600",
    ]


@pytest.mark.parametrize("external_trigger", [False, True])
def test_a_grab_never_shows_the_scene_from_before_its_moment(l515s, connect, external_trigger):
    l515s.plug("0123")
    camera = connect(external_trigger=external_trigger)
    for grey, wall_mm in [(40, 900), (150, 1200), (60, 700), (140, 1500)]:
        l515s.plug("0123", grey=grey, wall_mm=wall_mm)
        frame = camera.grab(time.monotonic())
        assert (frame.color.mean(), frame.depth.max()) == (pytest.approx(grey, rel=0.1), wall_mm)


@pytest.mark.parametrize(
    ("state", "settings", "cause", "cure"),
    [
        ({"usb": "2.1"}, {}, "USB 2.1", "use a USB 3 port"),
        ({"busy": True}, {}, "busy", "stop the other program"),
        ({"trigger": False}, {"external_trigger": True}, "external trigger", "check its generator"),
        ({"frozen": True}, {}, "depth is frozen while colour runs", "being reset"),
        ({"notification": "Fall detected stream stopped"}, {}, "Fall detected", "move the arm more gently"),
        (
            {"notification": "Fatal error occurred (17)"},
            {},
            "Fatal error occurred (17)",
            "replace the camera",
        ),
        ({"frozen": True, "reset_fails": True}, {}, "the reset failed", "unplug it and plug it in again"),
        (None, {}, "no camera has serial 0123 (connected: f999)", "plug it in"),
    ],
)
def test_a_fault_names_its_cure_spares_the_others_and_ends_when_cured(
    l515s, connect, state, settings, cause, cure
):
    l515s.plug("f999")
    if state is not None:
        l515s.plug("0123", **state)
    camera, other = connect(**settings), connect("F999")
    health = says(camera, cause)
    assert (health.level, cure in health.message) == ("error", True)
    assert other.grab(time.monotonic()).depth.max() == 1000
    l515s.plug("0123", wall_mm=800)
    assert camera.grab(time.monotonic()).depth.max() == 800


def test_five_drivers_take_turns_and_a_missing_camera_leaves_the_others_alone(l515s, connect):
    present = ["1", "2", "3", "4"]
    for serial in present:
        l515s.plug(serial)
    *cameras, missing = (connect(serial, stall_sec=30) for serial in [*present, "5"])
    for camera in cameras:
        says(camera, "streaming")
    says(missing, "no camera has serial 5 (connected: 1, 2, 3, 4)")

    # Opening a camera writes its preset back, which would undo a setting that was being made.
    bus = l515s.bus()
    for serial in present:
        setting_up = bus[bus.index((serial, "visual_preset=5")) : bus.index((serial, "white_balance=4600"))]
        assert (serial, "opened") not in setting_up
    looks = l515s.sdk.listings
    eventually(lambda: l515s.sdk.listings >= looks + 3)
    assert l515s.bus() == bus
    l515s.plug("5", wall_mm=800)
    assert missing.grab(time.monotonic()).depth.max() == 800


def test_frozen_depth_is_never_paired_with_new_colour(l515s, connect):
    l515s.plug("0123")
    camera = connect(timeout_sec=1, stall_sec=30)
    says(camera, "streaming")
    l515s.plug("0123", frozen=True)
    with pytest.raises(DeviceError, match="no new frame"):
        camera.grab(time.monotonic())


def test_after_a_reset_the_trigger_is_set_again(l515s, connect):
    l515s.plug("0123", notification="Critical temperature reached")
    connect(external_trigger=True)
    eventually(lambda: "reset" in l515s.events("0123")[:-1])
    events = l515s.events("0123")
    assert events[events.index("reset") - 1 :][:3] == ["stop", "reset", "inter_cam_sync_mode=1"]


def test_unplugged_and_replugged(l515s, connect):
    l515s.plug("0123")
    camera = connect()
    camera.grab(0)
    l515s.unplug("0123")
    assert "plug it in again" in says(camera, "unplugged").message
    l515s.plug("0123", wall_mm=800)
    assert camera.grab(time.monotonic()).depth.max() == 800


def test_a_passing_firmware_fault_warns_and_streams_on(l515s, connect):
    l515s.plug("0123", notification="Receiver light saturation, stream stopped for 1 sec")
    camera = connect()
    assert says(camera, "tilt it away").level == "warning"
    camera.grab(time.monotonic())
    assert "reset" not in l515s.events("0123")


def test_the_71_minute_clock_wrap_changes_nothing(l515s, connect):
    l515s.plug("0123", clock_ms=4_200_000)
    camera = connect()
    before = camera.grab(0)
    l515s.plug("0123", clock_ms=2**32 / 1000)
    assert says(camera, "clock wrapped").level == "ok"
    assert before.stamp_ns < camera.grab(time.monotonic()).stamp_ns <= time.time_ns()


def test_an_sdk_that_is_too_new_is_named_rather_than_the_serial(l515s, connect):
    l515s.plug("0123")
    l515s.sdk.__version__ = "2.56.5"
    with pytest.raises(DeviceError, match=r"2\.56\.5 is too new .* pyrealsense2==2\.54\.2\.5684"):
        camera = connect(timeout_sec=0.1)
        says(camera, "too new")
        camera.grab(0)


def test_a_setting_that_the_camera_cannot_take_is_named(l515s, connect):
    l515s.plug("0123")
    says(connect(gain=20_000), "gain 20000 is outside 0 to 10000")
    assert "stop" in l515s.events("0123")
