"""Changes of light and camera that leave a picture's labels true."""

import cv2
import numpy as np

from steel_inventory.domain.arrays import Color


def vary_light(rng: np.random.Generator, color: Color, recolour_chance: float) -> Color:
    mixing = np.eye(3)
    if rng.random() < recolour_chance:
        mixing = mixing[rng.permutation(3)]
    saturation = 0.0 if rng.random() < 0.12 else rng.uniform(0.5, 1.5)
    mixing = saturation * mixing + (1 - saturation) / 3
    if saturation:
        mixing *= rng.lognormal(0, 0.08, (3, 1))
    haze = rng.uniform(0, 0.35) if rng.random() < 0.25 else 0.0
    levels = np.linspace(0, 1, 256) ** rng.lognormal(0, 0.3) * rng.lognormal(0, 0.25)
    curve = ((levels * (1 - haze) + haze * rng.uniform(0.3, 1)) * 255).clip(0, 255).astype(np.uint8)
    color = cv2.LUT(cv2.transform(color, mixing), curve)
    if rng.random() < 0.3:
        shadow = cv2.resize(rng.uniform(0.4, 1.3, (3, 3)).astype(np.float32), color.shape[1::-1])
        color = cv2.convertScaleAbs(color * shadow[..., None])
    return color


def vary_camera(rng: np.random.Generator, color: Color) -> Color:
    if rng.random() < 0.25:
        color = cv2.GaussianBlur(color, (0, 0), sigmaX=rng.uniform(0.3, 1.2), sigmaY=rng.uniform(0.3, 1.2))
    elif rng.random() < 0.15:
        color = cv2.addWeighted(color, 1.7, cv2.GaussianBlur(color, (0, 0), 1.2), -0.7, 0)
    if rng.random() < 0.3:
        noise = rng.standard_normal((*color.shape[:2], 1), np.float32) * rng.uniform(1, 7)
        color = (color + noise).clip(0, 255).astype(np.uint8)
    return color


def vary_resolution(rng: np.random.Generator, color: Color, detail_px: float) -> Color:
    """As a small, compressed picture looks when it is enlarged. `detail_px` must stay recognisable."""
    if rng.random() > 0.2:
        return color
    factor = min(1.0, rng.uniform(9, 30) / detail_px)
    small = cv2.resize(color, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    _, encoded = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 90))])
    decoded = cv2.imdecode(encoded, cv2.IMREAD_COLOR)
    assert decoded is not None
    return cv2.resize(decoded, color.shape[1::-1])
