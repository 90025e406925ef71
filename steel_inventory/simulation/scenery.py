"""What a simulated rig's cameras have in front of them."""

from typing import Protocol

import numpy as np

from steel_inventory.domain.arrays import Array, Color, Depth
from steel_inventory.domain.bars import Region
from steel_inventory.domain.classification import BARS
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.lens import l515_lens
from steel_inventory.domain.poses import pose_from
from steel_inventory.imaging.resizing import resize
from steel_inventory.rigs.setup.file import Rig
from steel_inventory.simulation.labels import location_label, tag
from steel_inventory.simulation.pictures import measured, places, rendered

_RENDERED_STOPS, _RENDERED_CAMERAS = 7, 4
_DOWN_SIZE, _FRONT_SIZE = (480, 270), (960, 540)
_LABEL_M = 0.11
_ON_THE_PALLETS_FRONT_M = np.array([(0, 1, 1), (0, 0, 1), (0, 0, 0), (0, 1, 0)]) * _LABEL_M + (
    -0.625,
    0.2,
    0.015,
)
_BENEATH_THE_BARS, _BEAM_RANGE_MM = Region(436, 450, 88, 88), 750  # in Blender's picture
_MOUNT_ERROR_M, _MOUNT_ERROR_RAD = 0.0015, 0.0015


class Scenery(Protocol):
    light: tuple[float, float]  # the ambient light, and what the strip adds at full level

    def prepare(self, location: str) -> None:
        """Do the slow part of `go_to`, on any thread."""

    def go_to(self, location: str, has_label: bool = True) -> None: ...

    def view(self, camera: str, slide_m: float, random: np.random.Generator) -> tuple[Color, Depth]:
        """Colour before exposure, and depth as the sensor measures it."""


class GeneratedLoads:
    """Any load, drawn from where each camera truly is, which is a little off from what the rig file says."""

    def __init__(self, rig: Rig) -> None:
        try:
            from steel_inventory.simulation import shelves
        except ImportError as error:
            raise InputError(
                f"a simulated rig with a location needs pip install '.[simulation]' ({error})"
            ) from error
        self._rig, self._shelves = rig, shelves
        random = np.random.default_rng(0)
        self._mount_errors = {camera.name: _small_error(random) for camera in rig.cameras}
        self.go_to(next(iter(shelves.DEMO_SHELVES)))
        # The first picture compiles the renderer. In a sweep, the AGV's signals would stop meanwhile.
        self.view(rig.cameras[-1].name, rig.stops_m[0], random)

    def prepare(self, location: str) -> None:
        self._shelves.scene_of(self._shelves.shelf_at(location))

    def go_to(self, location: str, has_label: bool = True) -> None:
        shelf = self._shelves.shelf_at(location)
        scene = self._shelves.scene_of(shelf)
        self._label = location_label(location) if has_label else None
        if self._label is not None:
            scene = scene.with_beam_label(self._label, _LABEL_M)
        if shelf.tag:
            scene = scene.with_poster(tag(shelf.tag), _ON_THE_PALLETS_FRONT_M)
        self._scene, self._shelf = scene, shelf
        self.light = shelf.ambient, shelf.strip

    def view(self, camera: str, slide_m: float, random: np.random.Generator) -> tuple[Color, Depth]:
        from steel_inventory.simulation.loads.camera import render, sensed_depth

        looks_front = any(each.name == camera and each.looks == "front" for each in self._rig.cameras)
        if looks_front and self._shelf.item == BARS:
            color, depth = rendered("bars", "forward")  # sheared ends need Blender
            if self._label is not None:
                color, depth = _with_label_beneath(color, depth, self._label)
            return color, measured(depth, random)
        believed = self._rig.camera_pose(camera, slide_m)
        assert believed is not None
        width, height = _FRONT_SIZE if looks_front else _DOWN_SIZE
        drawn = render(self._scene, believed @ self._mount_errors[camera], l515_lens(width), width, height)
        return drawn.color, sensed_depth(drawn, random)


class StoredRenders:
    """Blender's pictures of a few unlabelled places, for a rig that does not know where its cameras are."""

    def __init__(self, rig: Rig) -> None:
        self._down = [camera.name for camera in rig.cameras if camera.looks == "down"]
        self._stops_m = np.array(rig.stops_m)
        self.go_to(next(iter(places())))

    def prepare(self, location: str) -> None:
        pass

    def go_to(self, location: str, has_label: bool = True) -> None:
        if location not in places():
            raise InputError(f"the simulation has no location '{location}', only {', '.join(places())}")
        self._place = places()[location]
        self.light = self._place.ambient, self._place.strip

    def view(self, camera: str, slide_m: float, random: np.random.Generator) -> tuple[Color, Depth]:
        name = "forward"
        if camera in self._down:
            stop = int(np.abs(self._stops_m - slide_m).argmin())
            name = f"down{self._down.index(camera) % _RENDERED_CAMERAS}_stop{stop % _RENDERED_STOPS}"
        color, depth = rendered(self._place.scene, name)
        return color, measured(depth, random)


def _with_label_beneath(color: Color, depth: Depth, label: Color) -> tuple[Color, Depth]:
    color, depth, place = color.copy(), depth.copy(), _BENEATH_THE_BARS
    color[place.slices] = 0.9 * resize(label, place.width, place.height)
    depth[place.slices] = _BEAM_RANGE_MM
    return color, depth


def _small_error(random: np.random.Generator) -> Array:
    return pose_from(tuple(random.normal(0, _MOUNT_ERROR_M, 3)), tuple(random.normal(0, _MOUNT_ERROR_RAD, 3)))
