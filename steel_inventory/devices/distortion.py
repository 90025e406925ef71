"""Any of CameraInfo's distortion models as plumb bob, the one that the rest of the package knows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from steel_inventory.domain.lens import Intrinsics

_COEFFICIENTS = {"": 5, "plumb_bob": 5, "rational_polynomial": 8, "equidistant": 4}
_MAX_ERROR_PX = 2.0


@lru_cache(maxsize=16)
def as_plumb_bob(
    pinhole: Intrinsics, model: str, coefficients: Sequence[float], width: int, height: int
) -> Intrinsics | None:
    """None for a lens that five coefficients cannot describe: no lens is better than a wrong one."""
    if (
        model != "equidistant"
        and not any(coefficients[5:])
        and (model in _COEFFICIENTS or not any(coefficients))
    ):
        return replace(pinhole, distortion=_padded(coefficients, 5))
    if model not in ("rational_polynomial", "equidistant") or any(coefficients[_COEFFICIENTS[model] :]):
        return None

    # Distances from the axis, of rays and of where the lens shows them, in focal lengths.
    rays = np.linspace(0.01, 3, 600)
    if model == "equidistant":
        angles, (p1, p2) = np.arctan(rays), (0.0, 0.0)
        shown = angles * np.polyval([*_padded(coefficients, 4)[::-1], 1], angles**2)
    else:
        k1, k2, p1, p2, k3, k4, k5, k6 = _padded(coefficients, 8)
        shown = rays * np.polyval([k3, k2, k1, 1], rays**2) / np.polyval([k6, k5, k4, 1], rays**2)
    across, down = max(pinhole.cx, width - pinhole.cx), max(pinhole.cy, height - pinhole.cy)
    in_picture = np.maximum.accumulate(shown) <= np.hypot(across / pinhole.fx, down / pinhole.fy)
    rays, shown = rays[in_picture], shown[in_picture]

    terms = np.stack([rays**3, rays**5, rays**7], axis=1)
    radial = np.linalg.lstsq(terms, shown - rays, rcond=None)[0]
    if np.abs(rays + terms @ radial - shown).max(initial=0) * pinhole.fx > _MAX_ERROR_PX:
        return None
    return replace(pinhole, distortion=(float(radial[0]), float(radial[1]), p1, p2, float(radial[2])))


def _padded(coefficients: Sequence[float], length: int) -> tuple[float, ...]:
    return (*coefficients, *[0.0] * length)[:length]
