"""Scenes that the renderer made beforehand, and what a camera makes of them."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color, Depth
from steel_inventory.domain.errors import InputError
from steel_inventory.imaging.photos import read_depth, read_photo

SCENES = Path(__file__).parent / "scenes"
_GAMMA = 2.2


@dataclass(frozen=True)
class Place:
    scene: str
    ambient: float  # in units of the light that the scene was rendered in
    strip: float  # what the strip adds at full level
    item: str  # the truth, for the demo's table and the tests
    count: int | None


@cache
def places() -> dict[str, Place]:
    return {
        name: Place(**values) for name, values in json.loads((SCENES / "places.json").read_bytes()).items()
    }


@cache
def rendered(scene: str, view: str) -> tuple[Color, Depth]:
    path = SCENES / scene / f"{view}_color.webp"
    if not path.exists():
        raise InputError(f"the simulation has no view '{view}' of '{scene}'")
    color = read_photo(path)
    depth = read_depth(path.with_name(f"{view}_depth.png"))
    return color, cv2.resize(depth, color.shape[1::-1], interpolation=cv2.INTER_NEAREST)


def exposed(color: Color, light: float, rng: np.random.Generator) -> Color:
    grey_scale = np.float32(light ** (1 / _GAMMA))
    noise = rng.standard_normal((*color.shape[:2], 1), np.float32) * np.float32(2.5)
    picture: Color = (color * grey_scale + noise).clip(0, 255).astype(np.uint8)
    return picture


def measured(depth: Array, rng: np.random.Generator) -> Depth:
    """The stored depth has the sensor's holes; its noise is new in every frame."""
    sigma = 1.5 + 1.0 * (depth / np.float32(1000)) ** 1.5
    noisy = depth + sigma * rng.standard_normal(depth.shape, np.float32)
    return np.where(depth > 0, noisy + 0.5, 0).astype(np.uint16)
