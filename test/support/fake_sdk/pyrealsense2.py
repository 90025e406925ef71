"""L515s at the edge of the SDK, with the faults that its software device cannot show.

Each camera is a JSON file, SERIAL.json, in the folder that FAKE_L515S names; tests rewrite it as they go.
"""

import json
import os
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np

__version__ = os.environ.get("FAKE_SDK_VERSION", "2.54.2")
listings = 0
PERIOD_SEC = 1 / 30
LATENCY_SEC = 0.06
_TEXTURE = np.kron(np.random.default_rng(0).uniform(0.5, 1.5, (9, 16)), np.ones((12, 12)))


class _Names:
    def __getattr__(self, name):
        return name


camera_info = option = stream = format = frame_metadata_value = distortion = _Names()
l500_visual_preset = SimpleNamespace(no_ambient_light=2, low_ambient_light=3, max_range=4, short_range=5)


def _state(serial):
    try:
        return json.loads((Path(os.environ["FAKE_L515S"]) / f"{serial}.json").read_text())
    except FileNotFoundError:
        return None


class _Device:
    """It is its own two sensors. Making one talks to the camera's firmware, whoever is using it."""

    def __init__(self, serial):
        self.serial, self.options, self.notify = serial, {"enable_auto_exposure": 1}, None
        self.usb = (_state(serial) or {}).get("usb", "3.2")
        self.log("opened")
        time.sleep(0.005)

    def log(self, event):
        with (Path(os.environ["FAKE_L515S"]) / "bus.log").open("a") as file:
            file.write(f"{self.serial} {event}\n")

    def get_info(self, name):
        return {"serial_number": self.serial, "usb_type_descriptor": self.usb, "firmware_version": "1.5.8.1"}[
            name
        ]

    def first_depth_sensor(self):
        return self

    first_color_sensor = first_depth_sensor

    def supports(self, name):
        return True

    def get_option_range(self, name):
        return SimpleNamespace(min=0, max=10_000, step=1)

    def set_option(self, name, value):
        self.log(f"{name}={value:g}")
        self.options[name] = value
        time.sleep(0.002)

    def get_option(self, name):
        return self.options[name]

    def set_notifications_callback(self, callback):
        self.notify = callback

    def hardware_reset(self):
        self.log("reset")
        if _state(self.serial).get("reset_fails"):
            raise RuntimeError("failed to set power state")


class _DeviceList:
    """Listing opens nothing; taking a device out of the list does."""

    def __init__(self):
        paths = Path(os.environ["FAKE_L515S"]).glob("*.json") if __version__ == "2.54.2" else []
        self._serials = sorted(path.stem for path in paths)

    def __len__(self):
        return len(self._serials)

    def __getitem__(self, index):
        return _Device(self._serials[index])

    def contains(self, device):
        """By its USB address, which changes with the kind of port."""
        state = _state(device.serial)
        return device.serial in self._serials and state is not None and state.get("usb", "3.2") == device.usb


class context:
    def query_devices(self):
        global listings
        listings += 1
        return _DeviceList()


def pipeline_wrapper(pipeline):
    return pipeline


class config:
    def enable_device(self, serial):
        self.serial, self.streams = serial, []

    def enable_stream(self, *profile):
        self.streams.append(profile)

    def resolve(self, pipeline):
        """It opens one camera after another until the serial fits."""
        self.device = next((device for device in _DeviceList() if device.serial == self.serial), None)
        if self.device is None:
            raise RuntimeError("No device connected")
        return SimpleNamespace(get_device=lambda: self.device)


class _Frame:
    def __init__(self, pixels, number, device_ms, arrival_ms):
        self._pixels, self._number, self._device_ms, self._arrival_ms = pixels, number, device_ms, arrival_ms
        lens = SimpleNamespace(
            fx=135.6, fy=135.5, ppx=95.9, ppy=56.8, model="brown_conrady", coeffs=[0.15, -0.5, 0.0, 0.0, 0.43]
        )
        video = SimpleNamespace(get_intrinsics=lambda: lens)
        self.profile = SimpleNamespace(format=lambda: "bgr8", as_video_stream_profile=lambda: video)

    def get_data(self):
        return self._pixels

    def get_units(self):
        return 0.00025

    def get_frame_number(self):
        return self._number

    def get_timestamp(self):
        return self._device_ms

    def supports_frame_metadata(self, name):
        return name == "time_of_arrival"

    def get_frame_metadata(self, name):
        return self._arrival_ms


class pipeline:
    def __init__(self, context):
        self._number, self._depth, self._notified, self._greys = 0, None, None, []

    def start(self, config):
        self._device, self._started = config.device, time.monotonic()
        if _state(config.serial).get("busy"):
            raise RuntimeError("xioctl(VIDIOC_S_FMT) failed Last Error: Device or resource busy")
        self._device.log(f"start {config.streams}")

    def stop(self):
        self._device.log("stop")

    def poll_for_frames(self):
        # The moment comes first, so that however long this thread waits, the scene is no older than that.
        arrival_ms, now, state = time.time() * 1000, time.monotonic(), _state(self._device.serial)
        number = int((now - self._started) / PERIOD_SEC)
        if state is None or number == self._number:
            return None
        self._number = number
        if (text := state.get("notification")) not in (None, self._notified):
            self._notified = text
            self._device.notify(SimpleNamespace(get_description=lambda: text))
        # A frame shows the scene as it was a little while before it arrives.
        self._greys = [*self._greys[-30:], (state["since"], state.get("grey", 120))]
        grey = next(
            (grey for at, grey in reversed(self._greys) if at <= now - LATENCY_SEC), self._greys[0][1]
        )
        grey = 120 if self._device.options["enable_auto_exposure"] else grey
        device_ms = (state.get("clock_ms", 0) + number * PERIOD_SEC * 1000) % (2**32 / 1000)
        triggered = self._device.options["inter_cam_sync_mode"]
        laser_fires = not triggered or (
            state.get("trigger", True) and (self._depth is None or number - self._depth._number > 13)
        )
        if laser_fires and not (state.get("frozen") and self._depth):
            raw = np.full(_TEXTURE.shape, state.get("wall_mm", 1000) * 4, np.uint16)
            raw[: int(len(raw) * state.get("holes", 0))] = 0
            self._depth = _Frame(raw, number, device_ms, arrival_ms)
        # Like the real one, it gives nothing before both streams have begun, and then repeats a stalled one.
        if self._depth is None:
            return None
        pixels = np.dstack([(_TEXTURE * grey).clip(0, 255).astype(np.uint8)] * 3)
        color = _Frame(pixels, number, device_ms, arrival_ms)
        depth = self._depth
        return SimpleNamespace(get_color_frame=lambda: color, get_depth_frame=lambda: depth)


class align:
    def __init__(self, to):
        assert to == "color"

    def process(self, frameset):
        return frameset
