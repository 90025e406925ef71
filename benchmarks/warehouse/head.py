"""An AGV's simulated cameras and strip. They give pixels, and never say what a place holds."""

import time
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.warehouse.goods import scene_of
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import l515_lens
from steel_inventory.domain.poses import pose_from
from steel_inventory.imaging.sweep_folder import Sweep
from steel_inventory.simulation.labels import location_label
from steel_inventory.simulation.loads.camera import render, sensed_color, sensed_depth

_SIZES = {"down": (480, 270), "front": (960, 540)}
_EXPOSURES = {"down": 1.0, "front": 2.0}  # upright faces get less of the light
_LABEL_M = 0.11
_MOUNT_ERROR, _PARKING_ERROR_M, _PARKING_ERROR_RAD = 0.0015, 0.01, 0.005
# The ambient light and what the strip adds at full level, in units of the light that scenes are drawn in.
_LIGHTS = {None: (0.6, 1.0), "dim": (0.01, 0.8), "dark": (0.01, 0.08)}


class Head:
    def __init__(self, rig, seed):
        self._rig, random = rig, np.random.default_rng(seed)
        self._mount_errors = {
            camera.name: pose_from(*map(tuple, random.normal(0, _MOUNT_ERROR, (2, 3))))
            for camera in rig.cameras
        }
        self.cameras = {camera.name: _Camera(self, camera) for camera in rig.cameras}
        self.slide_m, self._level = rig.arm.stowed_m, 0.0

    def park(self, load, seed, label=None, light=None):
        """No two visits have quite the same position, light or noise."""
        random = np.random.default_rng(seed)
        x_m, y_m = random.normal(0, _PARKING_ERROR_M, 2)
        self._parking_error = pose_from((x_m, y_m, 0), (0, 0, random.normal(0, _PARKING_ERROR_RAD)))
        self._ambient, self._strip = np.array(_LIGHTS[light]) * (random.uniform(0.75, 1.25), 1)
        self._noise = dict(zip(self.cameras, random.spawn(len(self.cameras)), strict=True))
        self._label = label
        self.show(load)

    def show(self, load):
        scene = scene_of(load)
        self._scene = scene.with_beam_label(location_label(self._label), _LABEL_M) if self._label else scene
        self._scene.looks  # noqa: B018 (once, before the cameras' threads each work it out)

    def sweep_of(self, load):
        """The down cameras' views, for a lesson."""
        self.park(load, load.seed)
        self.set_level(self._rig.capture.first_level)
        frames = []
        for stop_m in self._rig.stops_m:
            self.slide_m = stop_m
            for camera in (each for each in self._rig.cameras if each.looks == "down"):
                pose = self._rig.camera_pose(camera.name, self.slide_m)
                frames.append(replace(self.expose(camera), name=camera.name, pose=pose))
        return Sweep(self._rig.location.size_m, tuple(frames))

    def set_level(self, level):
        self._level = level

    def expose(self, camera):
        (width, height), random = _SIZES[camera.looks], self._noise[camera.name]
        believed = self._rig.camera_pose(camera.name, self.slide_m)
        pose = self._parking_error @ believed @ self._mount_errors[camera.name]
        light = _EXPOSURES[camera.looks] * (self._ambient + self._strip * self._level)
        drawn = render(self._scene, pose, l515_lens(width), width, height)
        return Frame(
            color=sensed_color(drawn, random, light),
            depth=sensed_depth(drawn, random),
            intrinsics=l515_lens(width),
            stamp_ns=time.time_ns(),
            simulated=True,
        )


@dataclass(frozen=True)
class _Camera:
    head: Head
    settings: object

    def grab(self, not_before):
        return self.head.expose(self.settings)
