"""Changes that make a crop of real bars look like another site's, and the labels that then hold."""

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.bars import SHAPES
from steel_inventory.learning.synthetic.bundle_picture import with_glare
from steel_inventory.learning.synthetic.clutter import draw_obstacles
from steel_inventory.learning.synthetic.textures import blotches

_MIN_VISIBLE_SHARE = 0.25
_CHANGED_UP_TO_BARS = 400
_RUST = np.array([0.35, 0.55, 0.9])
_AROUND = np.linspace(0, 2 * np.pi, 12, endpoint=False)
_DISC = np.concatenate([radius * np.stack([np.cos(_AROUND), np.sin(_AROUND)], 1) for radius in (0.22, 0.38)])


def as_at_another_site(rng: np.random.Generator, color: Color, bars: Array) -> tuple[Color, Array]:
    """`bars` are those in and at the edge of the crop."""
    if not 0 < len(bars) <= _CHANGED_UP_TO_BARS:
        return color, bars
    if (bars[:, 3] == SHAPES.index("round")).all():
        if rng.random() < 0.2:
            color, bars = _crowded(rng, color, bars)
        kind = rng.random()
        if kind < 0.18:
            color = _painted(rng, color, bars)
        elif kind < 0.26:
            color = _in_a_dark_mill(rng, color, bars)
        elif kind < 0.36:
            color = _some_in_shadow(rng, color, bars)
        elif kind < 0.43:
            color = _dark_or_rusty(rng, color, bars)
    elif (bars[:, 3] == SHAPES.index("round_tube")).all():
        if rng.random() < 0.1:
            color, bars = _crowded(rng, color, bars)
        if rng.random() < 0.15:
            color = _with_lit_bores(rng, color, bars)
    if rng.random() < 0.06:
        color = color.copy()
        hidden = draw_obstacles(rng, color, bars[:, :2], float(np.median(bars[:, 4])), tags=False)
        bars, _ = what_shows(bars, hidden)
    return with_glare(rng, color) if rng.random() < 0.06 else color, bars


def _discs(color: Color, bars: Array, radius: float, softness: float) -> Array:
    mask = np.zeros(color.shape[:2], np.uint8)
    for x, y, size in bars[:, :3] * 8:
        cv2.circle(mask, (int(x) - 4, int(y) - 4), int(size * radius), (255,), -1, cv2.LINE_AA, 3)
    discs: Array = cv2.GaussianBlur(mask, (0, 0), softness)[..., None] / np.float32(255)
    return discs


def _painted(rng: np.random.Generator, color: Color, bars: Array) -> Color:
    grey = color.mean(axis=2, keepdims=True, dtype=np.float32)
    discs = _discs(color, bars[rng.random(len(bars)) < rng.uniform(0.7, 1.3)], 0.47, 1.0)
    relief = grey / ((grey * discs).sum() / (discs.sum() + 1) + 1)
    patchy = (blotches(rng, len(color), len(color), rng.uniform(6, 60))[..., None] + rng.uniform(1, 3)).clip(
        0, 1
    )
    # The dark gaps inside a disc stay bare, so paint follows the end's true outline.
    cover = discs * patchy * (relief * 4 - 1.4).clip(0, 1)
    paint = rng.uniform(15, 255, 3) if rng.random() < 0.75 else np.full(3, 235.0)
    return np.asarray(cv2.convertScaleAbs(color + (paint * relief ** rng.uniform(0.15, 0.7) - color) * cover))


def _in_a_dark_mill(rng: np.random.Generator, color: Color, bars: Array) -> Color:
    """A monochrome camera with its own lamp: the ends shine, and little else shows."""
    grey = color.mean(axis=2, keepdims=True, dtype=np.float32)
    discs = _discs(color, bars, 0.5, 2.0)
    grey *= rng.uniform(110, 260) / ((grey * discs).sum() / (discs.sum() + 1) + 1)
    return cv2.convertScaleAbs(np.repeat(grey * (discs + (1 - discs) * rng.uniform(0.1, 0.5)), 3, axis=2))


def _some_in_shadow(rng: np.random.Generator, color: Color, bars: Array) -> Color:
    discs = _discs(color, bars[rng.random(len(bars)) < 0.15], 0.5, 1.5)
    return cv2.convertScaleAbs(color * (1 - discs * rng.uniform(0.4, 0.75)))


def _dark_or_rusty(rng: np.random.Generator, color: Color, bars: Array) -> Color:
    """Ends that are no brighter than the shafts around them."""
    dirt = (blotches(rng, len(color), len(color), rng.uniform(5, 40))[..., None] * 0.2 + 0.9).clip(0, 1)
    stain = _RUST * rng.uniform(0.5, 1) if rng.random() < 0.5 else rng.uniform(0.3, 0.6)
    return np.asarray(cv2.convertScaleAbs(color * (1 - _discs(color, bars, 0.5, 1.5) * dirt * (1 - stain))))


def _with_lit_bores(rng: np.random.Generator, color: Color, bars: Array) -> Color:
    """Light falls into bright or plastic tubes, and leaves a dark crescent."""
    shaded = bars.copy()
    shaded[:, :2] += bars[:, 2:3] * (rng.normal(0, 0.14, 2) + rng.normal(0, 0.02, (len(bars), 2)))
    shade = _discs(color, shaded, rng.uniform(0.15, 0.4), rng.uniform(1, 4))
    lit = _discs(color, bars, rng.uniform(0.33, 0.43), 0.8) * (1 - shade * rng.uniform(0.4, 1))
    wall = rng.uniform(60, 220) * rng.lognormal(0, rng.uniform(0, 0.4), 3)
    return np.asarray(cv2.convertScaleAbs(color + (wall - color) * lit * rng.uniform(0.3, 0.9)))


def stencilled(rng: np.random.Generator, color: Color, bars: Array) -> Color:
    """Mills write the heat number on the ends of billets and thick rounds."""
    chances = {"square": 0.4, "round": 0.08, "rectangular": 0.08}
    if not 0 < len(bars) <= _CHANGED_UP_TO_BARS or rng.random() >= chances.get(SHAPES[int(bars[0, 3])], 0):
        return color
    ink = np.zeros((2 * len(color), 2 * len(color)), np.uint8)
    lines, letters = int(rng.integers(1, 4)), int(rng.integers(2, 6))
    for x, y, narrow in 2 * bars[:, [0, 1, 4]]:
        scale = 0.7 * narrow / 20 / max(letters, 1.6 * lines)
        for line in range(lines):
            corner = [x - 10 * scale * letters, y + 30 * scale * (line + 0.85 - lines / 2)]
            corner = (corner + rng.normal(0, 0.04 * narrow, 2)).astype(int).tolist()
            text = str(rng.integers(10 ** (letters - 1), 10**letters))
            cv2.putText(ink, text, corner, cv2.FONT_HERSHEY_SIMPLEX, float(scale), (255,), 1, cv2.LINE_AA)
    cover = cv2.pyrDown(ink)[..., None] * np.float32(rng.uniform(0.7, 1.5) / 255)
    paint = rng.choice([255.0, 255.0, 20.0])
    return np.asarray(cv2.convertScaleAbs(color + (paint - color) * cover.clip(0, 1)))


def _crowded(rng: np.random.Generator, color: Color, bars: Array) -> tuple[Color, Array]:
    """Copy an end or two in front of others. Half-hidden ends are the commonest miss, and rare in photos."""
    height, width = color.shape[:2]
    whole = bars[((bars[:, :2] > bars[:, 2:3] / 2) & (bars[:, :2] < width - bars[:, 2:3] / 2)).all(axis=1)]
    original = color
    for copied in whole[rng.permutation(len(whole))[:2]]:
        towards = rng.uniform(0, 7)
        front = copied.copy()
        front[:2] = bars[rng.integers(len(bars)), :2]
        front[:2] += copied[2] * rng.uniform(0.45, 0.7) * np.array([np.cos(towards), np.sin(towards)])
        if (np.linalg.norm(bars[:, :2] - front[:2], axis=1) < 0.42 * copied[2]).any():
            continue
        shift = np.column_stack([np.eye(2), np.round(front[:2] - copied[:2])])
        disc, shadow = _discs(color, front[None], 0.44, 0.6), _discs(color, front[None], 0.48, 1.5)
        behind = color * (1 - shadow * rng.uniform(0.2, 0.6))
        color = cv2.convertScaleAbs(
            behind + (cv2.warpAffine(original, shift, (width, height)) - behind) * disc
        )
        bars = np.vstack([what_shows(bars, disc[..., 0] > 0.5)[0], front])
    return color, bars


def what_shows(bars: Array, hidden: Array) -> tuple[Array, Array]:
    """The ends that show, each moved to the middle of what does, and those that are lost."""
    points = bars[:, None, :2] + _DISC * bars[:, None, 4:5]
    columns, rows = points.astype(int).clip(0, len(hidden) - 1).transpose(2, 0, 1)
    shows = ~hidden[rows, columns]
    moved = bars.copy()
    moved[:, :2] = (points * shows[..., None]).sum(axis=1) / shows.sum(axis=1, keepdims=True).clip(1)
    is_shown = shows.mean(axis=1) >= _MIN_VISIBLE_SHARE
    return moved[is_shown], bars[~is_shown]
