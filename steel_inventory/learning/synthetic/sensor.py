"""What an L515 would make of a perfect render."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from steel_inventory.learning.synthetic.scenes.random_source import RandomSource
from steel_inventory.learning.synthetic.scenes.rig_views import L515_COLOR

Image = NDArray[Any]  # NumPy 1.21 cannot spell "any float" at run time.

NEAREST_M, FARTHEST_M = 0.25, 9.0
NOISE_AT_1_M = 0.0025
# A 15 % target fades out at about 2.6 m, and the return falls with the square of the distance.
WEAKEST_RETURN = 0.15 / 2.6**2
EDGE_STEP_M = 0.025


@dataclass(frozen=True)
class Surface:
    """For each pixel, from 0 to 1."""

    reflectance: Image
    shine: Image
    transparency: Image


def sense_color(linear_rgb: Image, random: RandomSource) -> NDArray[np.uint8]:
    """RGB, exposed to a mean grey that the quality gate accepts, with shot and read noise."""
    light = np.nan_to_num(linear_rgb, posinf=0).clip(0, None) * (1 + random.generator.normal(0, 0.025, 3))
    target = random.uniform(85, 155) / 255
    gain = 1.0
    for _ in range(6):
        gain *= (target / max(float(_encoded(light[::4, ::4] * gain).mean()), 1e-3)) ** 2.2
    levels = 255 * _softened(_encoded(light * gain), random.uniform(0.07, 0.17))
    sigma = random.uniform(0.7, 2.5) * np.sqrt(0.5 + levels / 255)
    return np.asarray(
        (levels + sigma * random.generator.normal(size=levels.shape)).round().clip(0, 255), np.uint8
    )


def sense_depth(depth_m: Image, surface: Surface, random: RandomSource) -> NDArray[np.uint16]:
    """Millimetres along the optical axis, 0 where the sensor would have none."""
    in_range = (depth_m >= NEAREST_M) & (depth_m <= FARTHEST_M)
    depth = np.where(np.isfinite(depth_m), depth_m, FARTHEST_M).clip(0.01, 2 * FARTHEST_M).astype(np.float64)
    facing = _facing(depth)
    # Shiny surfaces mirror the laser away unless they face it.
    scattered = 1 - surface.shine.clip(0, 1) ** 0.5 * (1 - facing**4)
    returned = surface.reflectance * facing * scattered * (1 - surface.transparency) ** 2 / depth**2
    margin = np.maximum(returned, 1e-6) / (WEAKEST_RETURN * random.log_uniform(0.4, 2.0))

    patchiness = 0.45 * _patches(depth.shape, random) + 0.2 * random.generator.normal(size=depth.shape)
    weak = np.log(margin) < patchiness
    grazing = facing < 0.12 * np.exp(patchiness)
    mirrored = _patches(depth.shape, random) > 4.2 - 4.5 * surface.shine * random.uniform(0.7, 1.2)
    on_edge = _steps(depth) & (random.generator.random(depth.shape) < random.uniform(0.2, 0.8))
    holes = weak | grazing | (mirrored & (surface.shine > 0.3)) | on_edge

    sigma = (
        NOISE_AT_1_M * (0.6 + 0.4 * depth**1.5) * (1 + 1 / margin.clip(1, None)) * random.uniform(0.6, 1.2)
    )
    error = sigma * (0.85 * random.generator.normal(size=depth.shape) + 0.5 * _patches(depth.shape, random))
    return np.asarray(np.where(in_range & ~holes, 1000 * (depth + error), 0).round().clip(0, None), np.uint16)


def _encoded(linear: Image) -> Image:
    """sRGB, with a soft shoulder in place of a hard clip."""
    shown = np.where(linear < 0.6, linear, 0.6 + 0.4 * np.tanh((linear - 0.6) / 0.4))
    return np.where(shown < 0.0031308, 12.92 * shown, 1.055 * shown ** (1 / 2.4) - 0.055)


def _softened(image: Image, spill: float) -> Image:
    """The lens's blur, which also hides the jagged edges of a render with few samples."""
    for _ in range(2):
        padded = np.pad(image, ((1, 1), (0, 0), (0, 0)), mode="edge")
        image = ((1 - 2 * spill) * image + spill * (padded[:-2] + padded[2:])).swapaxes(0, 1)
    return image


def _facing(depth: Image) -> Image:
    """The cosine between each pixel's ray and its surface's normal."""
    rays = L515_COLOR.at_width(depth.shape[1]).rays()
    points = rays * depth[:, :, None]
    normals = np.cross(_gentler_slope(points), _gentler_slope(points.swapaxes(0, 1)).swapaxes(0, 1))
    lengths = np.linalg.norm(normals, axis=2) * np.linalg.norm(rays, axis=2)
    return np.asarray(np.abs((normals * rays).sum(axis=2)) / np.maximum(lengths, 1e-15))


def _gentler_slope(points: Image) -> Image:
    """The step to the row above or below, whichever stays on the same surface."""
    steps = np.pad(np.diff(points, axis=0), ((1, 1), (0, 0), (0, 0)), mode="edge")
    return np.where(np.abs(steps[:-1, :, 2:]) < np.abs(steps[1:, :, 2:]), steps[:-1], steps[1:])


def _steps(depth: Image) -> NDArray[np.bool_]:
    padded = np.pad(depth, 1, mode="edge")
    neighbours = np.stack([padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]])
    return np.asarray(np.abs(neighbours - depth).max(axis=0) > EDGE_STEP_M * np.maximum(depth, 1))


def _patches(shape: tuple[int, ...], random: RandomSource) -> Image:
    """Noise of unit spread, in blobs about a sixtieth of the picture wide."""
    frequency = np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1])[None, :]) * shape[1]
    spectrum = np.fft.rfft2(random.generator.normal(size=shape)) * np.exp(-((frequency / 35) ** 2))
    noise = np.fft.irfft2(spectrum, s=shape, axes=(0, 1))
    return np.asarray(noise / noise.std())
