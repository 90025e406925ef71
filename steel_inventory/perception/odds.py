"""Between a network's log odds and probabilities."""

import numpy as np

from steel_inventory.domain.arrays import Array


def expit(log_odds: Array | float) -> Array:
    return np.asarray(np.exp(-np.logaddexp(0, np.negative(log_odds))))


def logit(probability: Array | float) -> Array:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(probability) - np.log1p(np.negative(probability)))


def softmax(log_odds: Array, axis: int) -> Array:
    odds = np.exp(log_odds - log_odds.max(axis=axis, keepdims=True))
    return np.asarray(odds / odds.sum(axis=axis, keepdims=True))
