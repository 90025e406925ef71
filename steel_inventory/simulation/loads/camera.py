"""Pictures of a scene, from any pose and through any lens."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from steel_inventory.domain.arrays import Array, Color, Depth
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import Intrinsics, l515_lens
from steel_inventory.domain.poses import pose_from
from steel_inventory.imaging.projection import ray_slopes
from steel_inventory.imaging.sweep_folder import Sweep
from steel_inventory.simulation.loads.raster import rasterise, shade
from steel_inventory.simulation.loads.scene import Poster, Scene
from steel_inventory.simulation.loads.solids import transformed

_NEAREST_M = 0.25
_WEAKEST_ECHO = 0.012
_EDGE_STEP_M = 0.025
_GAMMA = 2.2
_STOPS_M, _CAMERAS_M, _ARM_HEIGHT_M = np.linspace(-0.45, 0.45, 7), (0.33, 0.11, -0.11, -0.33), 1.094


@dataclass(frozen=True, eq=False)
class Render:
    """What a perfect camera would see."""

    color: Color
    depth_m: Array
    echo: Array  # how much of a laser's light comes back


def render(scene: Scene, pose: Array, lens: Intrinsics, width: int, height: int) -> Render:
    """`pose` takes the optical frame to the location's."""
    pinhole = Intrinsics(lens.fx, lens.fy, lens.cx, lens.cy)
    depth_m, shown = rasterise(scene.triangles, pose, pinhole, width, height)
    right, down = ray_slopes(pinhole, width, height)
    rays = cv2.transform(cv2.merge([right, down]), pose[:3, :3])
    color, echo = shade(
        depth_m, shown, rays, pose[:3, 3].astype(np.float32), scene.normals, scene.looks, _texture()
    )
    for poster in scene.posters:
        _paint(poster, color, depth_m, pose, pinhole)
    if any(lens.distortion):
        right, down = ray_slopes(lens, width, height)
        at = (
            np.float32(lens.fx) * right + np.float32(lens.cx),
            np.float32(lens.fy) * down + np.float32(lens.cy),
        )
        color = cv2.remap(color, *at, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        depth_m, echo = (cv2.remap(each, *at, cv2.INTER_NEAREST) for each in (depth_m, echo))
    return Render(cv2.GaussianBlur(color, (3, 3), 0.5), depth_m, echo)


def sensed_depth(view: Render, random: Generator, noise_m: float = 0.0025) -> Depth:
    """As an L515 measures it: with noise, and with holes at edges and where little light comes back."""
    depth_m = view.depth_m
    speckle, patches = _noise(depth_m.shape, random), _noise(depth_m.shape, random, in_patches=True)
    is_weak = view.echo < _WEAKEST_ECHO * np.exp(0.45 * patches + 0.2 * speckle)
    is_edge = cv2.morphologyEx(depth_m, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > _EDGE_STEP_M
    is_lost = is_weak | (depth_m < _NEAREST_M) | (speckle > 2.1) | (is_edge & (speckle > 0))
    error = _noise(depth_m.shape, random) + 0.3 * patches
    measured_mm = 1000 * (depth_m + noise_m * (0.5 + 0.5 * depth_m) * error) + 0.5
    return np.asarray(measured_mm * ~is_lost, np.uint16)


def sensed_color(view: Render, random: Generator, light: float = 1.0) -> Color:
    """`light` is in units of that which the scene is drawn in."""
    grain = cv2.convertScaleAbs(_noise(view.depth_m.shape, random), alpha=2.5, beta=16)
    return cv2.addWeighted(view.color, light ** (1 / _GAMMA), cv2.merge([grain] * 3), 1, -16)


def looking_down(x_m: float, y_m: float, z_m: float, tilt: tuple[float, ...] = (0.0, 0.0, 0.0)) -> Array:
    """A camera's pose, with the picture's long side across the arm."""
    return pose_from((x_m, y_m, z_m), (np.pi + tilt[0], tilt[1], np.pi / 2 + tilt[2]))


def simulated_sweep(scene: Scene, seed: int = 0, width: int = 480, pose_error_m: float = 0.002) -> Sweep:
    """Four cameras at seven stops. Each mount is off by about `pose_error_m`, and each stop by half that."""
    random = np.random.default_rng([seed, 3])
    lens, height = l515_lens(width), round(width * 9 / 16)
    frames = []
    for number, y_m in enumerate(_CAMERAS_M, 1):
        tilt, mount_error = tuple(random.normal(0, 0.02, 3)), random.normal(0, pose_error_m, 6)
        for x_m in _STOPS_M:
            pose = looking_down(x_m, y_m, _ARM_HEIGHT_M, tilt)
            view = render(scene, pose, lens, width, height)
            error = mount_error + random.normal(0, pose_error_m / 2, 6)
            believed = pose @ pose_from(tuple(error[:3]), tuple(error[3:] / 2))
            color, depth = sensed_color(view, random), sensed_depth(view, random)
            frames.append(Frame(color, depth, lens, name=f"down_{number}", simulated=True, pose=believed))
    return Sweep(scene.location_size_m, tuple(frames))


def _paint(poster: Poster, color: Color, depth_m: Array, pose: Array, lens: Intrinsics) -> None:
    corners = transformed(poster.corners_m, np.linalg.inv(pose))
    normal = np.cross(corners[1] - corners[0], corners[3] - corners[0])
    if corners[:, 2].min() < 0.02 or normal @ corners[0] <= 0:
        return  # behind the camera, or seen from behind
    pixels = (corners[:, :2] / corners[:, 2:] * (lens.fx, lens.fy) + (lens.cx, lens.cy)).astype(np.float32)
    picture, size = poster.picture, (color.shape[1], color.shape[0])
    shrink = min(1.0, 1.5 * float(np.linalg.norm(pixels[1] - pixels[0])) / picture.shape[1])
    columns, rows = max(2, round(picture.shape[1] * shrink)), max(2, round(picture.shape[0] * shrink))
    picture = cv2.resize(picture, (columns, rows), interpolation=cv2.INTER_AREA)
    own = np.array([(0, 0), (columns, 0), (columns, rows), (0, rows)], np.float32) - np.float32(0.5)
    homography = cv2.getPerspectiveTransform(own, pixels)
    covered = (
        cv2.warpPerspective(np.ones((rows, columns), np.uint8), homography, size, flags=cv2.INTER_NEAREST) > 0
    )
    right, down = (slopes[covered] for slopes in ray_slopes(lens, *size))
    poster_depth_m = normal @ corners[0] / (normal[0] * right + normal[1] * down + normal[2])
    covered[covered] = poster_depth_m < depth_m[covered] + 0.003
    color[covered] = (
        0.9 * cv2.warpPerspective(picture, homography, size, borderMode=cv2.BORDER_REPLICATE)[covered]
    )


@cache
def _texture() -> Array:
    """A tile with detail at every scale, as real surfaces have."""
    side = 512
    frequency = np.hypot(np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side)) + 0.004
    spectrum = np.fft.rfft2(np.random.default_rng(0).normal(size=(side, side)))
    tile = np.fft.irfft2(spectrum * np.exp(-((frequency / 0.2) ** 2)) / frequency)
    return np.asarray(0.6 * (tile - tile.mean()) / tile.std(), np.float32)


@cache
def _noise_field(side: int, in_patches: bool) -> Array:
    if not in_patches:
        return np.random.default_rng(1).standard_normal((side, side), np.float32)
    coarse = np.random.default_rng(2).standard_normal((side // 8, side // 8), np.float32)
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)


def _noise(shape: tuple[int, ...], random: Generator, in_patches: bool = False) -> Array:
    """A window on one field of normal noise, which is far cheaper than drawing it anew."""
    field = _noise_field(2 * max(shape), in_patches)
    top, left = (random.integers(len(field) - side) for side in shape)
    return field[top : top + shape[0], left : left + shape[1]]
