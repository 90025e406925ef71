"""Drawn things that are not bar ends: a yard behind a bundle, and tags, straps and wire before it."""

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.learning.synthetic.textures import any_colour, blotches, fill

_LETTERS = list("0O8QD6903 HRB400S#o")


def draw_clutter(rng: np.random.Generator, width: int, height: int, pieces: int = 30) -> Color:
    """Beams and boxes on a blotchy ground. With many pieces come gravel, mesh, lettering or bars side-on."""
    tint = rng.uniform(25, 210) + rng.normal(0, 14, 3)
    canvas = (tint * (1 + 0.3 * blotches(rng, width, height, width / 3)[..., None])).clip(0, 255)
    canvas = canvas.astype(np.uint8)
    if pieces > 30:
        (_gravel, _mesh, _lettering, draw_bars_side_on, draw_bars_side_on)[rng.integers(5)](rng, canvas)
        pieces = int(rng.integers(pieces // 4))
    for _ in range(pieces):
        centre = rng.uniform(0, 1, 2) * [width, height]
        sides = width * np.exp(rng.uniform([-3, -6], [0, -1.5]))
        corners = cv2.boxPoints((centre.tolist(), sides.tolist(), rng.choice([0, 90, rng.uniform(0, 180)])))
        fill(canvas, corners, any_colour(rng))
    grain = 1 + rng.uniform(0.02, 0.2) * blotches(rng, width, height, rng.uniform(3, 40))
    clutter: Color = (canvas * grain[..., None]).clip(0, 255).astype(np.uint8)
    return clutter


def draw_bars_side_on(rng: np.random.Generator, canvas: Color) -> None:
    height, width = canvas.shape[:2]
    y, x = np.mgrid[:height, :width].astype(np.float32) / rng.uniform(8, 60)
    turn = rng.uniform(0, np.pi)
    across, along = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
    across = across * (1 + along * rng.normal(0, 0.006)) + 0.1 * np.sin(across * 0.7 + along * 0.1)
    bar, around = np.floor(across).astype(int) % 64, across % 1 * 2 - 1
    light = np.sqrt(1 - around**2) * rng.lognormal(0, 0.2, 64)[bar]
    light += rng.uniform(0, 0.8) * np.exp(-(((around - rng.uniform(-0.5, 0.5)) / 0.15) ** 2))
    if rng.random() < 0.75:
        ribs = along * rng.uniform(7, 14) + around * rng.normal(0, 2.5, 64)[bar] + rng.uniform(0, 7, 64)[bar]
        light *= 1 + rng.uniform(0.2, 0.6) * np.sin(ribs)
    canvas[:] = (light[..., None] * (rng.uniform(50, 160) + rng.normal(0, 14, 3))).clip(0, 255)


def draw_obstacles(
    rng: np.random.Generator, canvas: Color, near: Array, bar_width_px: float, tags: bool
) -> Array:
    """Draw wire, a strap or a tag through some of the points `near`, and return what they hide."""
    hidden = np.zeros(canvas.shape[:2], np.uint8)
    for _ in range(rng.integers(1, 4)):
        at = near[rng.integers(len(near))] + rng.normal(0, bar_width_px / 2, 2)
        if rng.random() < 0.35 and tags:
            draw_tag(rng, canvas, hidden, at, bar_width_px)
            continue
        is_strap = rng.random() < 0.25
        reach = np.linspace(-1, 1, 24)[:, None] * bar_width_px * rng.uniform(1.5, 8)
        heading = rng.uniform(0, 7) + reach / bar_width_px * rng.normal(0, 0.03 if is_strap else 0.35)
        path = (at + reach * np.hstack([np.cos(heading), np.sin(heading)])).astype(np.int32)
        stroke = max(
            1, round(bar_width_px * (rng.uniform(0.25, 0.5) if is_strap else rng.uniform(0.05, 0.22)))
        )
        colour = np.array(any_colour(rng))
        cv2.polylines(canvas, [path + 1], False, (colour * 0.4).tolist(), stroke, cv2.LINE_AA)
        cv2.polylines(canvas, [path], False, colour.tolist(), stroke, cv2.LINE_AA)
        cv2.polylines(hidden, [path], False, (1,), stroke)
    return hidden.astype(bool)


def draw_tag(rng: np.random.Generator, canvas: Color, hidden: Array, at: Array, bar_width_px: float) -> None:
    tag = np.full(
        (60, 100, 3), any_colour(rng, 70) if rng.random() < 0.5 else rng.uniform(190, 255), np.uint8
    )
    _lettering(rng, tag, lines=5)
    cv2.circle(tag, (10, 30), int(rng.integers(2, 7)), any_colour(rng), -1, cv2.LINE_AA)
    warp = cv2.getRotationMatrix2D((50, 30), rng.uniform(0, 360), bar_width_px * rng.uniform(2, 5) / 100)
    warp[:, 2] += at - [50, 30]
    covered = cv2.warpAffine(np.ones(tag.shape[:2], np.uint8), warp, canvas.shape[1::-1])
    cv2.copyTo(cv2.warpAffine(tag, warp, canvas.shape[1::-1]), covered, canvas)
    hidden |= covered


def _lettering(rng: np.random.Generator, canvas: Color, lines: int = 14) -> None:
    height, width = canvas.shape[:2]
    for _ in range(lines):
        scale = height / 130 * rng.uniform(0.2, 1)
        at = (int(rng.integers(-width // 4, width // 2)), int(rng.integers(height)))
        text = "".join(rng.choice(_LETTERS, 12))
        cv2.putText(
            canvas, text, at, int(rng.integers(3)), scale, any_colour(rng), 1 + int(scale), cv2.LINE_AA
        )


def _gravel(rng: np.random.Generator, canvas: Color) -> None:
    height, width = canvas.shape[:2]
    stone, typical = np.array(any_colour(rng, 10)) * 0.6 + 50, rng.uniform(3, 9)
    for _ in range(int(width * height / typical**2 * rng.uniform(0.05, 0.4))):
        angles = np.sort(rng.uniform(0, 2 * np.pi, 6))
        outline = np.stack([np.cos(angles), np.sin(angles)], axis=1) * typical * rng.lognormal(0, 0.45, 2)
        outline += rng.uniform(0, 1, 2) * [width, height]
        fill(canvas, outline + typical / 5, (stone * 0.4).tolist())
        fill(canvas, outline, (stone * rng.lognormal(0, 0.2)).tolist())


def _mesh(rng: np.random.Generator, canvas: Color) -> None:
    """Racking's punched holes, or a fence."""
    height, width = canvas.shape[:2]
    step, colour = int(rng.integers(14, 60)), any_colour(rng)
    if rng.random() < 0.5:
        canvas[:] = np.array(colour) * 0.5 + 110
        radius, dark = int(step * rng.uniform(0.1, 0.22)) + 1, [rng.uniform(0, 50)] * 3
        for x in range(0, width, step * int(rng.integers(1, 4))):
            for y in range(0, height, step):
                cv2.circle(canvas, (x, y), radius, dark, -1, cv2.LINE_AA)
    else:
        slant = int(rng.choice([0, height]))
        for at in range(-height, width + height, step):
            cv2.line(canvas, (at, 0), (at + slant, height), colour, 1, cv2.LINE_AA)
            start, end = ((at + slant, 0), (at, height)) if slant else ((0, at), (width, at))
            cv2.line(canvas, start, end, colour, 1, cv2.LINE_AA)
