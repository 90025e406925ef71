"""The simulated hardware: an AGV with its arm, a strip, cameras and a belt, with faults to switch on."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from steel_inventory.domain.arrays import Color, Depth
from steel_inventory.domain.errors import DeviceError, InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import l515_lens
from steel_inventory.rigs.mission.nav2 import GOAL_OUTSIDE_MAP, NO_VALID_PATH
from steel_inventory.rigs.setup.file import Rig
from steel_inventory.simulation.arm_controller import ArmController
from steel_inventory.simulation.belt import Belt
from steel_inventory.simulation.floor_plan import level_at, one_bay_off, shelves_at
from steel_inventory.simulation.pictures import exposed, measured
from steel_inventory.simulation.scenery import GeneratedLoads, Scenery, StoredRenders
from steel_inventory.simulation.vehicle import Trip, Vehicle

RIG_FAULTS = (
    "arm_stalled",
    "emergency_stop",
    "joint_states_lost",
    "not_parked",
    "light_dead",
    "lift_stalled",
)
PLACE_FAULTS = ("misparked", "label_missing")
CAMERA_FAULTS = ("unplugged", "no_depth", "frozen_depth", "smeared")  # written as FAULT:CAMERA
WAY_FAULTS = ("blocked", "blocked_once", "misparked_once")  # written as FAULT:LOCATION or FAULT:AISLE
_BELT_LIGHT = (0.6, 1.0)


class World:
    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        # One stream a camera, so that a run repeats whichever camera is asked first.
        self._noise = {camera.name: np.random.default_rng(index) for index, camera in enumerate(rig.cameras)}
        self._scenery: Scenery = GeneratedLoads(rig) if rig.location else StoredRenders(rig)
        self._shows_the_belt = rig.kind == "gateway"
        self._sent_to = ""
        self._level = 0.0
        self._steps_by_hand: dict[str, int] = {}
        self.faults: set[str] = set()
        self.arm = ArmController(rig.arm.joint, rig.arm.stowed_m)
        self.belt = Belt()
        self.vehicle = Vehicle()
        self._lift_settings = lift = rig.mission.lift if rig.mission else None
        self.lift = ArmController(lift.joint, lift.travel_m) if lift else None
        self.drives = self.moves_with_arm_out = 0
        self._is_driven = self._was_unsafe = False
        self._stocking = ThreadPoolExecutor(1)

    def go_to(self, location: str) -> None:
        """For a gateway with a location, that load is then held in the gate."""
        self._park(location)
        self._is_driven = False
        self._steps_by_hand = {}
        self._shows_the_belt &= self._rig.location is None

    def drive_to(self, x_m: float, y_m: float, yaw_rad: float) -> Trip:
        self.drives += 1
        self.moves_with_arm_out += self.arm_is_out()
        shelves = shelves_at(x_m, y_m, yaw_rad)
        is_blocked = self._strikes("blocked", shelves) or self._strikes("blocked_once", shelves)
        if not is_blocked and (self._strikes("misparked_once", shelves) or "misparked" in self.faults):
            x_m = one_bay_off(x_m)
        stocked = self._stocking.submit(self._stock, shelves_at(x_m, y_m, yaw_rad))
        error_code = NO_VALID_PATH if is_blocked else 0 if shelves else GOAL_OUTSIDE_MAP
        self.vehicle.set_out(trip := Trip(x_m, y_m, yaw_rad, stocked.done, error_code))
        self._is_driven, self._sent_to = True, ""
        return trip

    def set_faults(self, faults: Sequence[str]) -> None:
        known = [
            *RIG_FAULTS,
            *PLACE_FAULTS,
            *(f"{fault}:{camera.name}" for fault in CAMERA_FAULTS for camera in self._rig.cameras),
        ]
        for fault in faults:
            kind, _, place = fault.partition(":")
            if fault not in known and not (kind in WAY_FAULTS and place):
                offered = ", ".join([*known, *(f"{each}:PLACE" for each in WAY_FAULTS)])
                raise InputError(f"the simulation has no fault '{fault}', only {offered}")
        changed, self.faults = self.faults ^ set(faults), set(faults)
        if self._is_driven and changed & set(PLACE_FAULTS):
            self._sent_to = ""
        elif self._sent_to and changed & set(PLACE_FAULTS):
            self._park(self._sent_to)

    def set_level(self, level: float) -> None:
        if "light_dead" in self.faults:
            self._level = 0.0
            raise DeviceError("light: the simulated controller does not answer")
        self._level = level

    def advance(self, seconds: float) -> None:
        self.belt.advance(seconds)
        self.arm.advance(seconds, jammed=bool(self.faults & {"arm_stalled", "emergency_stop"}))
        is_moving = self.vehicle.is_moving
        self.vehicle.advance(seconds * ("emergency_stop" not in self.faults))
        if self.lift:
            before_m = self.lift.position
            self.lift.advance(seconds, jammed=bool(self.faults & {"lift_stalled", "emergency_stop"}))
            is_moving |= self.lift.position != before_m
        is_unsafe = is_moving and self.arm_is_out()
        self.moves_with_arm_out += is_unsafe and not self._was_unsafe
        self._was_unsafe = is_unsafe

    def expose(self, camera: str) -> Frame:
        color, depth = self._in_front_of(camera)
        self._steps_by_hand[camera] = self._steps_by_hand.get(camera, 0) + 1
        if f"smeared:{camera}" in self.faults:
            color = cv2.GaussianBlur(color, (0, 0), 5)
        ambient, strip = _BELT_LIGHT if self._shows_the_belt else self._scenery.light
        return Frame(
            color=exposed(color, ambient + strip * self._level, self._noise[camera]),
            depth=depth,
            intrinsics=l515_lens(color.shape[1]),
            stamp_ns=time.time_ns(),
            frame_id=f"{camera}_color_optical_frame",
            simulated=True,
        )

    def peek(self, camera: str) -> Depth:
        return self._in_front_of(camera, step=3)[1]

    def arm_is_out(self) -> bool:
        return abs(self.arm.position - self._rig.arm.stowed_m) > self._rig.arm.tolerance_m

    def _strikes(self, kind: str, shelves: list[str]) -> bool:
        found = self.faults & {f"{kind}:{place}" for shelf in shelves for place in (shelf, shelf[0])}
        if kind.endswith("_once"):
            self.faults -= found
        return bool(found)

    def _stock(self, shelves: list[str]) -> None:
        for shelf in shelves:
            self._scenery.prepare(shelf)

    def _face_the_shelf(self) -> None:
        """The one that the AGV and its lift are really at, wherever they were sent."""
        vehicle, lift, settings = self.vehicle, self.lift, self._lift_settings
        level = level_at(lift.position - settings.floor_m) if lift and settings else 0
        shelves = shelves_at(vehicle.x_m, vehicle.y_m, vehicle.yaw_rad)
        if level >= len(shelves):
            raise InputError("the simulated AGV faces no shelf")
        if shelves[level] != self._sent_to:
            self._scenery.go_to(shelves[level], has_label="label_missing" not in self.faults)
            self._sent_to = shelves[level]

    def _park(self, location: str) -> None:
        has_label = "label_missing" not in self.faults
        self._scenery.go_to(location, has_label)
        self._sent_to = location
        if "misparked" in self.faults:
            self._scenery.go_to(_next_door(location), has_label)

    def _in_front_of(self, name: str, step: int = 1) -> tuple[Color, Depth]:
        """With every `step`th pixel of depth."""
        if f"unplugged:{name}" in self.faults:
            raise DeviceError("the simulated camera is unplugged")
        if f"frozen_depth:{name}" in self.faults:
            raise DeviceError("the simulated camera's depth is frozen")  # as the L515's driver reports it
        if self._shows_the_belt:
            color, depth = self.belt.view()
            depth = measured(depth[::step, ::step], self._noise[name])
        else:
            if self._is_driven:
                self._face_the_shelf()
            color, depth = self._scenery.view(name, self._slide_m(name), self._noise[name])
            depth = depth[::step, ::step]
        return color, np.zeros_like(depth) if f"no_depth:{name}" in self.faults else depth

    def _slide_m(self, camera: str) -> float:
        if self._rig.kind == "agv":
            return self.arm.position
        stops_m = self._rig.stops_m  # nobody moves a simulated frame, so each picture does
        return stops_m[self._steps_by_hand.get(camera, 0) % len(stops_m)]


def _next_door(location: str) -> str:
    """The bay before it in its aisle or, for the first, the one after."""
    aisle, _, bay = location.rpartition("-")
    return f"{aisle}-{int(bay) - 1 if int(bay) > 1 else int(bay) + 1:0{len(bay)}}"
