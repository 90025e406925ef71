"""Stickers pasted into a real photo as a camera would see them: small, blurred, tilted, curved, in glare."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from steel_inventory.domain.arrays import Array
from steel_inventory.learning.labels.stickers import Pattern, Sticker, printed
from steel_inventory.perception.labels.symbologies import Family

HARDSHIPS = ("small", "blurred", "tilted", "curved", "glare", "faint", "inverted")


@dataclass(frozen=True)
class Patch:
    """A photographed sticker, before it is pasted."""

    grey: Array
    cover: Array  # 1 where it hides the background
    code: Array  # true on the barcode itself
    module_px: float


def photographed(pattern: Pattern, module_px: float, hardships: Collection[str], random: Generator) -> Patch:
    drawn_px = max(4, math.ceil(module_px))
    sticker = printed(pattern, drawn_px, random)
    source_x, source_y = _seen_from_a_camera(sticker, module_px / drawn_px, pattern.family, hardships, random)
    paper = cv2.GaussianBlur(sticker.paper, (0, 0), 0.35 * drawn_px / module_px)  # a pixel's own area
    white = cv2.remap(paper, source_x, source_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) / 255
    left, top, right, bottom = sticker.code_box
    code = (source_x >= left) & (source_x < right) & (source_y >= top) & (source_y < bottom)
    cover = (source_x >= 0) & (source_x < paper.shape[1]) & (source_y >= 0) & (source_y < paper.shape[0])
    grey = _lit(white.astype(np.float32), code, hardships, random)
    blur = _blur_kernel(module_px, "blurred" in hardships, random)
    return Patch(
        cv2.filter2D(grey, -1, blur), cv2.filter2D(cover.astype(np.float32), -1, blur), code, module_px
    )


def paste(patch: Patch, photo: Array, left: int, top: int) -> tuple[tuple[slice, slice], Array]:
    """Returns the part of the photo that changed, and where the code is in that part."""
    height, width = patch.grey.shape
    rows = slice(max(top, 0), min(top + height, photo.shape[0]))
    columns = slice(max(left, 0), min(left + width, photo.shape[1]))
    shown = slice(rows.start - top, rows.stop - top), slice(columns.start - left, columns.stop - left)
    cover = patch.cover[shown]
    photo[rows, columns] = np.clip(photo[rows, columns] * (1 - cover) + patch.grey[shown] * cover, 0, 255)
    return (rows, columns), patch.code[shown]


def as_a_phone_saves_it(photo: Array, random: Generator) -> Array:
    noise = random.standard_normal(photo.shape, np.float32) * np.float32(random.uniform(0.5, 5))
    noisy = photo + noise
    sharpening = max(0.0, random.uniform(-0.8, 0.8))
    sharpened = cv2.addWeighted(noisy, 1 + sharpening, cv2.GaussianBlur(noisy, (0, 0), 1.2), -sharpening, 0)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(55, 96))]
    _, jpeg = cv2.imencode(".jpg", np.clip(sharpened, 0, 255).astype(np.uint8), quality)
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))


def _seen_from_a_camera(
    sticker: Sticker, scale: float, family: Family | None, hardships: Collection[str], random: Generator
) -> tuple[Array, Array]:
    """For each pixel of the patch, the column and row of the sticker that it shows."""
    height, width = sticker.paper.shape
    half = np.array([width, height]) / 2
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * half
    tilt = math.radians(random.uniform(25, 55) if "tilted" in hardships else random.uniform(0, 15))
    axis = random.uniform(0, 2 * math.pi)
    tilting = cv2.Rodrigues(tilt * np.array([math.cos(axis), math.sin(axis), 0]))[0]
    is_turned = "tilted" in hardships or random.random() < 0.2
    turn = random.uniform(0, 2 * math.pi) if is_turned else random.normal(0, 0.06)
    turn += math.pi / 2 * random.choice(4, p=[0.7, 0.1, 0.1, 0.1])
    in_space = corners @ (cv2.Rodrigues(np.array([0, 0, turn]))[0] @ tilting)[:, :2].T
    distance = max(width, height) * random.uniform(1.8, 6)
    seen = scale * in_space[:, :2] * distance / (distance + in_space[:, 2:])
    seen -= seen.min(axis=0) - 4
    to_sticker = cv2.getPerspectiveTransform(seen.astype(np.float32), (corners / half).astype(np.float32))
    columns, rows = np.ceil(seen.max(axis=0) + 4).astype(int)
    pixels = np.indices((rows, columns), np.float32)[::-1].transpose(1, 2, 0)
    across, down = cv2.split(cv2.perspectiveTransform(np.ascontiguousarray(pixels), to_sticker))
    if "curved" in hardships and (family is Family.LINEAR or random.random() < 0.5):
        across, down = _curved(across, down, width / height, random)
    elif "curved" in hardships:
        down, across = _curved(down, across, height / width, random)
    return ((across + 1) * half[0]).astype(np.float32), ((down + 1) * half[1]).astype(np.float32)


def _curved(around: Array, along: Array, aspect: float, random: Generator) -> tuple[Array, Array]:
    """Wrapped round a tube, and creased a little. Both coordinates run from -1 to 1 over the sticker."""
    half_angle = random.uniform(0.4, 1.15)
    angle = np.arcsin(np.clip(around * math.sin(half_angle), -1, 1))
    bow = random.uniform(-0.3, 0.3) * aspect * (np.cos(angle) - math.cos(half_angle)) / half_angle
    crease = random.uniform(0, 0.015) * np.sin(along * random.uniform(2, 6) + random.uniform(0, 6))
    return angle / half_angle + crease, along * (1 + np.abs(bow).max()) + bow


def _lit(white: Array, code: Array, hardships: Collection[str], random: Generator) -> Array:
    ink, paper = random.uniform(10, 70), random.uniform(150, 250)
    if "faint" in hardships:
        contrast = random.uniform(18, 60)
        ink = random.uniform(5, 250 - contrast)
        paper = ink + contrast
    if "inverted" in hardships:
        ink, paper = paper, ink
    height, width = white.shape
    light = cv2.resize(random.uniform(0.75, 1.05, (3, 3)).astype(np.float32), (width, height))
    grey: Array = (ink + (paper - ink) * white) * light
    if "glare" not in hardships or not code.any():
        return grey
    rows, columns = np.ogrid[:height, :width]
    row, column = random.choice(np.argwhere(code))
    size = math.sqrt(code.sum())
    direction = random.uniform(0, math.pi)
    across = ((columns - column) * math.cos(direction) + (rows - row) * math.sin(direction)) / size
    along = ((rows - row) * math.cos(direction) - (columns - column) * math.sin(direction)) / size
    if random.random() < 0.35:  # the hard shadow of sunlight
        shade = random.uniform(0.45, 0.8) * (0.5 + 0.5 * np.tanh(across * random.uniform(8, 50)))
        return np.asarray(grey * (1 - shade), np.float32)
    spot = np.exp(-((across / random.uniform(0.1, 0.4)) ** 2) - (along / random.uniform(0.2, 1.5)) ** 2)
    return np.asarray(grey + (255 - grey) * spot * random.uniform(0.6, 1.0), np.float32)


def _blur_kernel(module_px: float, is_blurred: bool, random: Generator) -> Array:
    if is_blurred and random.random() < 0.35:  # the camera shook
        steps = np.linspace(-0.5, 0.5, 40) * module_px * random.uniform(1.0, 2.0)
        direction = random.uniform(0, math.pi)
        reach = math.ceil(steps[-1]) + 1
        edges = np.arange(-reach, reach + 2) - 0.5
        path = np.histogram2d(steps * math.sin(direction), steps * math.cos(direction), (edges, edges))[0]
        return np.asarray(cv2.GaussianBlur(path / path.sum(), (3, 3), 0.5), np.float32)
    sigma_px = module_px * random.uniform(0.35, 0.65) if is_blurred else random.uniform(0.2, 0.55)
    line = cv2.getGaussianKernel(2 * math.ceil(2.5 * sigma_px) + 1, sigma_px)
    return np.asarray(line @ line.T, np.float32)
