"""Labelled pairs in memory at the networks' size, split by scene, and varied for training."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color, Depth
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.progress import progress
from steel_inventory.imaging.photos import read_frame, read_photo
from steel_inventory.learning.evaluation.captures import Capture
from steel_inventory.learning.training.augmenting import vary_camera, vary_light
from steel_inventory.perception.items.preprocessing import (
    DepthEncoding,
    encode_depth,
    level_color,
    shrunk_pair,
    to_input,
)
from steel_inventory.perception.items.vote import VoteSettings
from steel_inventory.perception.quality.gate import equalise

Channel = Literal["color"] | DepthEncoding  # what one network is shown


@dataclass(frozen=True)
class Pair:
    capture: Capture
    color: Color
    depth: Depth | None
    rendered: bool

    def shows(self, channel: Channel) -> bool:
        return channel == "color" or self.depth is not None

    def as_input(self, channel: Channel) -> Array:
        if channel == "color":
            return to_input(level_color(self.color))
        assert self.depth is not None
        return to_input(encode_depth(self.depth, channel))

    def varied_input(self, rng: np.random.Generator, channel: Channel) -> Array:
        if channel == "color":
            return to_input(level_color(_vary_color(rng, _vary_pose(rng, self.color, cv2.INTER_LINEAR))))
        assert self.depth is not None
        return to_input(
            encode_depth(_vary_depth(rng, _vary_pose(rng, self.depth, cv2.INTER_NEAREST)), channel)
        )


def input_size(captures: Sequence[Capture], longest: int) -> tuple[int, int]:
    """The pictures' usual proportions, in multiples of 32, and no larger than they are."""
    shapes = [read_photo(capture.path).shape[1::-1] for capture in captures[:: max(1, len(captures) // 20)]]
    usual: Array = np.median(shapes, axis=0)
    width, height = np.maximum(96, np.round(usual * min(1, longest / usual.max()) / 32) * 32)
    return int(width), int(height)


def load_pairs(captures: Sequence[Capture], size: tuple[int, int]) -> list[Pair]:
    pairs = []
    for capture in progress(captures, "capture", title="reading"):
        frame = read_frame(capture.path)
        pairs.append(
            Pair(capture, *shrunk_pair(frame, size, VoteSettings().min_valid_depth), frame.simulated)
        )
    return pairs


def fingerprint(pairs: Sequence[Pair]) -> str:
    digest = hashlib.sha256()
    for pair in pairs:
        digest.update(pair.capture.item.encode() + pair.color[::8, ::8].tobytes())
    return digest.hexdigest()


def split_off(pairs: Sequence[Pair], folds: int, seed: int, fold: int = 0) -> tuple[list[Pair], list[Pair]]:
    """The rest, and one of `folds` equal parts of each item's scenes."""
    chosen: set[str] = set()
    for item in sorted({pair.capture.item for pair in pairs}):
        scenes = sorted({pair.capture.scene for pair in pairs if pair.capture.item == item})
        if len(scenes) < max(2, fold + 1):
            raise InputError(
                f"{item}: too few scenes to split. Training, validation, testing and every fold need "
                f"a scene or specimen of their own, each in a folder {item}/SCENE/"
            )
        chosen.update(np.random.default_rng(seed).permutation(scenes)[fold::folds])
    return [p for p in pairs if p.capture.scene not in chosen], [
        p for p in pairs if p.capture.scene in chosen
    ]


def _vary_pose(rng: np.random.Generator, picture: Array, interpolation: int) -> Array:
    height, width = picture.shape[:2]
    warp: Array = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, 6), rng.uniform(0.9, 1.2))
    warp[:, 2] += rng.normal(0, 0.03, 2) * (width, height)
    picture = cv2.warpAffine(
        picture, warp, (width, height), flags=interpolation, borderMode=cv2.BORDER_REFLECT
    )
    return np.ascontiguousarray(picture[:: rng.choice([1, 1, -1]), :: rng.choice([1, -1])])


def _vary_color(rng: np.random.Generator, color: Color) -> Color:
    color = vary_camera(rng, vary_light(rng, color, recolour_chance=0.15))
    if rng.random() < 0.1:
        return equalise(color)
    return cv2.convertScaleAbs(color, alpha=rng.uniform(0.06, 0.4)) if rng.random() < 0.15 else color


def _vary_depth(rng: np.random.Generator, depth: Depth) -> Depth:
    height, width = depth.shape
    tilt = np.add.outer(np.linspace(-1, 1, height) * rng.normal(), np.linspace(-1, 1, width) * rng.normal())
    varied = depth * (1 + 0.02 * tilt) + rng.standard_normal(depth.shape, np.float32) * rng.uniform(0, 1.5)
    patches = cv2.resize(rng.random((9, 14), np.float32), (width, height), interpolation=cv2.INTER_CUBIC)
    kept = (depth > 0) & (patches > rng.uniform(-0.4, 0.2))
    return np.where(kept, varied.clip(1, 65535), 0).astype(np.uint16)
