"""Pictures that the tests make for themselves."""

from functools import cache

import cv2
import numpy as np

from steel_inventory.learning.synthetic.bundle_picture import draw_bundle
from steel_inventory.learning.synthetic.clutter import draw_clutter
from steel_inventory.simulation.pictures import rendered


def noisy(picture, sigma=3.0, seed=0):
    noise = np.random.default_rng(seed).standard_normal(picture.shape, np.float32) * sigma
    return (picture + noise).round().clip(0, 255).astype(np.uint8)


@cache
def bundle(count=40, bar_px=44, shape="round", size=(640, 480), seed=3):
    """A drawn bundle and its labels."""
    rng = np.random.default_rng(seed)
    picture, labels = draw_bundle(rng, draw_clutter(rng, *size, pieces=0), shape, count, bar_px, rough=False)
    return noisy(picture), labels


def scene(mean=130.0, seed=1):
    """A sharp picture that passes the gate at a fitting brightness."""
    pallet = rendered("insulator", "forward")[0]
    pallet = cv2.resize(pallet, (320, 240), interpolation=cv2.INTER_AREA).astype(np.float32)
    relief = 0.7 * (pallet / cv2.cvtColor(pallet, cv2.COLOR_BGR2GRAY).mean() - 1)
    return noisy(mean * (1 + relief), sigma=2.0, seed=seed)


def save_pair(folder, name, color, depth=None):
    folder.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(folder / f"{name}_color.png"), color)
    if depth is not None:
        cv2.imwrite(str(folder / f"{name}_depth.png"), depth)
    return folder / f"{name}_color.png"


def toy_pair(item, seed, size=96):
    """A red dome, a blue block or green stripes on a grey table, with depth to match."""
    rng = np.random.default_rng(seed)
    y, x = (np.mgrid[:size, :size] - size / 2 - rng.uniform(-6, 6, (2, 1, 1))) / (
        size * rng.uniform(0.28, 0.36)
    )
    height, tint = {
        "dome": (np.sqrt(np.clip(1 - x**2 - y**2, 0, 1)), (40, 40, 210)),
        "block": (1.0 * (np.maximum(abs(x), abs(y)) < 0.9), (200, 90, 30)),
        "stripes": (0.6 * (np.sin(x * 12) > 0), (40, 190, 60)),
    }[item]
    color = np.where(
        height[..., None] > 0, np.array(tint) * (0.6 + 0.4 * height[..., None]), rng.uniform(110, 150)
    )
    return noisy(color, seed=seed), (900 - 100 * height + rng.normal(0, 0.7, height.shape)).astype(np.uint16)


def toy_captures(folder, items, scenes=3, views=4, seed=0):
    for item in items:
        for index in range(scenes * views):
            save_pair(
                folder / item / f"scene_{index // views}", f"{index}", *toy_pair(item, 1000 * seed + index)
            )
    return folder
