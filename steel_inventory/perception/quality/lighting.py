"""The next level of an LED strip, from the grey levels that its cameras measured.

One reading cannot tell daylight from the strip's share, and a clipped one gives only a bound. So every
plausible scene is weighed by how well it explains the readings, and the level suits most of that weight.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.perception.quality.gate import GateLimits

_LEVELS = np.r_[0, np.geomspace(0.005, 1, 47)]
_AIM_IN_RANGE = 0.62  # grey 140 by default: an L515's frames score better on the bright side
_READING_ERROR = 4.0  # grey levels


class Reading(NamedTuple):
    level: float  # 0 to 1
    mean_grey: float


def next_level(readings_by_camera: Sequence[Sequence[Reading]], limits: GateLimits) -> float:
    """The level likeliest to bring the most cameras into range. The others get their turn next."""
    greys = _greys_at_every_level()
    aim = limits.min_mean + _AIM_IN_RANGE * (limits.max_mean - limits.min_mean)
    in_range = (greys >= limits.min_mean + 2) & (greys <= limits.max_mean - 2)
    merit = in_range + 0.4 * np.exp(-np.abs(greys - aim) / 30)
    weights = np.sum([_plausibility(readings) for readings in readings_by_camera], axis=0)
    return float(_LEVELS[(merit @ weights).argmax()])


def _plausibility(readings: Sequence[Reading]) -> Array:
    misfit = np.sum([((_greys_at(level) - grey) / _READING_ERROR) ** 2 for level, grey in readings], axis=0)
    weights: Array = np.exp((misfit.min() - misfit) / 2)
    weights /= weights.sum()
    return weights


def _greys_at(level: float) -> Array:
    ambient, gain, gamma = _scenes()
    greys: Array = 255 * np.minimum(ambient + gain * level, 1) ** (1 / gamma)
    return greys


@cache
def _greys_at_every_level() -> Array:
    return np.array([_greys_at(level) for level in _LEVELS], np.float32)


@cache
def _scenes() -> tuple[Array, Array, Array]:
    """Ambient light and the strip's light at full level, where 1 clips the sensor, and the camera's gamma."""
    ambient_greys = np.r_[np.zeros(6), np.linspace(0, 1, 52)]
    grids = np.meshgrid(ambient_greys, np.geomspace(0.005, 20, 90), [1.0, 1.6, 2.2, 2.2, 2.2])
    grey, gain, gamma = (grid.ravel() for grid in grids)
    return grey**gamma, gain, gamma
