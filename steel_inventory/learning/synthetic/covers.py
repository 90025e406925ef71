"""Things that hide bar ends: a tag, a hand, or a scrap of anything."""

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.learning.synthetic.clutter import draw_tag
from steel_inventory.learning.synthetic.textures import any_colour, blotches

_SKIN = np.array([125, 155, 205])


def draw_cover(
    rng: np.random.Generator, canvas: Color, at: Array, bar_width_px: float, texture: Color
) -> Array:
    """Draw one on `canvas`, and return what it hides. `texture` is a picture of the same size."""
    height, width = canvas.shape[:2]
    cover, hidden = np.zeros_like(canvas), np.zeros((height, width), np.uint8)
    kind = rng.random()
    if kind < 0.4:
        draw_tag(rng, cover, hidden, at, bar_width_px * rng.uniform(0.7, 1.2))
    elif kind < 0.65:
        _hand(rng, hidden, at, bar_width_px * rng.uniform(0.9, 2.2))
        colour = _SKIN * rng.uniform(0.45, 1.2) if rng.random() < 0.7 else np.array(any_colour(rng, 60))
        roundness = cv2.GaussianBlur(hidden.astype(np.float32), (0, 0), bar_width_px / 5) ** rng.uniform(0, 1)
        cover[:] = (roundness[..., None] * colour).clip(0, 255)
    else:
        sides = bar_width_px * rng.uniform([1.5, 1.3], [5, 3])
        box = (at.tolist(), sides.tolist(), rng.choice([0, 90, rng.uniform(0, 180)]))
        if rng.random() < 0.35:
            cv2.ellipse(hidden, box, (1,), -1)
        else:
            cv2.fillConvexPoly(hidden, cv2.boxPoints(box).astype(np.int32), (1,))
        plain = np.array(any_colour(rng, 60)).clip(40) if rng.random() < 0.5 else rng.uniform(190, 255)
        cover[:] = texture if rng.random() < 0.4 else plain
    light = 1 + rng.uniform(0, 0.12) * blotches(rng, width, height, bar_width_px * rng.uniform(0.3, 3))
    outline = cv2.GaussianBlur(hidden.astype(np.float32), (0, 0), rng.uniform(0.4, 1.2))[..., None]
    shadow = np.roll(cv2.blur(outline, (7, 7)), rng.integers(-4, 5, 2), (0, 1))[..., None]
    behind = canvas * (1 - shadow * rng.uniform(-0.4, 0.6, 1).clip(0))
    canvas[:] = (behind + (cover * light[..., None] - behind) * outline).clip(0, 255)
    return hidden.astype(bool)


def _hand(rng: np.random.Generator, hidden: Array, at: Array, palm_radius: float) -> None:
    heading = rng.uniform(0, 2 * np.pi)

    def limb(turn: float, length: float, thickness: float) -> None:
        tip = at + palm_radius * length * np.array([np.cos(heading + turn), np.sin(heading + turn)])
        stroke = max(1, round(palm_radius * thickness))
        cv2.line(hidden, at.astype(int).tolist(), tip.astype(int).tolist(), (1,), stroke)

    limb(0, 0.2, 2)
    limb(np.pi, rng.uniform(0, 8), 1.4)
    for finger in (-1.5, -0.5, 0.5, 1.5, 4):
        limb(finger * rng.uniform(0.2, 0.32), rng.uniform(1.6, 2.4), 0.45)
