"""Stage II: calibrate each network's probabilities and search the vote's weights, on validation data."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from steel_inventory.domain.arrays import Array
from steel_inventory.perception.items.vote import soft_vote

_TEMPERATURES = np.geomspace(0.5, 8, 41)
_COLOR_WEIGHTS = np.linspace(0.1, 0.9, 17)
_PRIOR_SCENES = 6


class Blend(NamedTuple):
    color_temperature: float
    depth_temperature: float
    color_weight: float


def calibrate(color_logits: Array, depth_logits: Array, truths: Array, scenes: int) -> Blend:
    """Choose by log loss, which unlike accuracy does not tie or jump on a small validation set."""
    # A faultless handful of scenes does not prove certainty: targets are softened by the rule of succession.
    doubt = 1 / (scenes + 2)
    classes = color_logits.shape[1]
    targets = np.eye(classes)[truths] * (1 - doubt) + doubt / classes

    def log_loss(probabilities: Array) -> float:
        return float(-(targets * np.log(probabilities + 1e-12)).sum())

    # Nor do a few scenes prove that a network is useless: estimates are drawn towards an even, unscaled vote.
    trust = scenes / (scenes + _PRIOR_SCENES)

    def temperature(logits: Array) -> float:
        return round(
            float(min(_TEMPERATURES, key=lambda t: log_loss(softmax(logits / t, axis=1))) ** trust), 3
        )

    color_temperature, depth_temperature = temperature(color_logits), temperature(depth_logits)
    color = softmax(color_logits / color_temperature, axis=1)
    depth = softmax(depth_logits / depth_temperature, axis=1)
    weight = min(_COLOR_WEIGHTS, key=lambda weight: log_loss(soft_vote(color, depth, weight)))
    return Blend(color_temperature, depth_temperature, round(0.5 + trust * (float(weight) - 0.5), 2))
