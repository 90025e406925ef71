"""Fitting a counter's thresholds and probabilities to photos that its network never saw."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.frames import Frame
from steel_inventory.learning.evaluation.counter_scores import beside_a_label, match, without_doubles
from steel_inventory.perception.bars.card import Calibration, CounterCard, Thresholds
from steel_inventory.perception.bars.clustering import MIN_CANDIDATE
from steel_inventory.perception.bars.counter import BarCounter
from steel_inventory.perception.bars.exactness import errors_for_flaws
from steel_inventory.perception.bars.looks import Sighting
from steel_inventory.perception.bars.tally import tally

LABEL_ERRORS_PER_BAR = 0.001  # a count that differs from the labels need not be the wrong one
_LIKELY_FROM = 0.4
_BEHIND_BELOW = 0.5  # of the counted bars' size
_COUNTED_RANGE = 0.3, 0.6
_LABEL_ERRORS_RANGE = 1e-4, 0.05
_SURE_ABOVE_COUNTED = 0.2
_ERRORS_A_PHOTO_MAY_WEIGH = 5  # one badly labelled photo must not decide
_TRUST_IN_THE_PRIOR = 4.0  # rates may differ from it by a factor of about 1.6


@dataclass(frozen=True)
class SeenPhoto:
    frame: Frame
    sighting: Sighting
    labels: Array


def seen_by(counter: BarCounter, pictures: Iterable[tuple[Color, Array]]) -> list[SeenPhoto]:
    return [SeenPhoto(Frame(color), counter.search(color), without_doubles(bars)) for color, bars in pictures]


def with_thresholds(card: CounterCard, photos: Sequence[SeenPhoto]) -> CounterCard:
    """Fit the chance that an end is real to its score, and count from where that chance is even."""
    scores, real, weights = (np.concatenate(part) for part in zip(*map(_judged_ends, photos), strict=True))
    log_odds = logit(scores.clip(1e-4, 1 - 1e-4))

    def surprise(guess: Array) -> float:
        # Labels err too, however clear an end is. Without room for that, they would flatten the curve.
        steepness, middle, unlabelled, mislabelled = guess
        labelled = mislabelled + (1 - unlabelled - mislabelled) * expit(steepness * (log_odds - middle))
        return -float(weights @ np.log(np.where(real, labelled, 1 - labelled)))

    bounds = [(1.5, 5), logit(_COUNTED_RANGE), _LABEL_ERRORS_RANGE, _LABEL_ERRORS_RANGE]
    steepness, middle, _, _ = minimize(surprise, [2.0, 0.0, 0.01, 0.01], bounds=bounds).x
    counted = round(float(expit(middle)), 2)
    thresholds = Thresholds(
        suspect=MIN_CANDIDATE,
        alarm=round(0.6 * counted, 2),
        counted=counted,
        sure=round(counted + _SURE_ABOVE_COUNTED, 2),
    )
    calibration = card.calibration.model_copy(update={"steepness": round(float(steepness), 2)})
    return card.model_copy(update={"thresholds": thresholds, "calibration": calibration})


def _judged_ends(photo: SeenPhoto) -> tuple[Array, Array, Array]:
    """Scores, whether each is of a labelled end, and weights."""
    centres, labels = photo.sighting.centres, photo.labels
    centres = centres.where(beside_a_label(centres.xy, labels))
    real = np.zeros(len(centres), bool)
    # Matching the likelier centres first keeps a faint double from taking a bar's label.
    for tier in map(np.flatnonzero, (centres.scores >= _LIKELY_FROM, centres.scores < _LIKELY_FROM)):
        markers, bars = match(centres.xy[tier], labels)
        labels, real[tier[markers]] = np.delete(labels, bars, axis=0), True
    errors = (real != (centres.scores >= _LIKELY_FROM)).sum()
    return centres.scores, real, np.full(len(centres), min(1, _ERRORS_A_PHOTO_MAY_WEIGH / max(errors, 1)))


def outcomes(card: CounterCard, photos: Sequence[SeenPhoto]) -> Array:
    """Rows of doubt, bars, overlaps and whether the count is exact, for the photos without a flaw."""
    rows = []
    for photo in photos:
        counted = tally(photo.sighting, photo.frame, card, CountingArea())
        if (bars := counted.result.counted_bars) and not errors_for_flaws(counted.result.reasons):
            # Labels on a stack behind say nothing about the count of the one in front.
            labelled = (photo.labels[:, 2] > _BEHIND_BELOW * np.median([bar.size for bar in bars])).sum()
            rows.append((sum(counted.doubts), len(bars), counted.overlaps, len(bars) == labelled))
    return np.array(rows, float).reshape(-1, 4)


def fit_error_rates(prior: Calibration, rows: Array) -> Calibration:
    """The likeliest rates for these `outcomes`. With few photos they stay near the prior's."""
    names = ("per_doubt", "per_bar", "per_overlap")
    start = np.log([getattr(prior, name) for name in names])

    def surprise(log_rates: Array) -> float:
        expected = rows[:, :3] @ np.exp(log_rates) + LABEL_ERRORS_PER_BAR * rows[:, 1]
        # Errors cancel, so even a hopeless count is exact now and then.
        exact = np.exp(-expected).clip(0.1, 1 - 1e-6)
        likelihood = np.log(np.where(rows[:, 3], exact, 1 - exact)).sum()
        return float(_TRUST_IN_THE_PRIOR * ((log_rates - start) ** 2).sum() / 2 - likelihood)

    rates = np.exp(minimize(surprise, start, method="Nelder-Mead").x)
    return prior.model_copy(
        update={name: float(f"{rate:.2g}") for name, rate in zip(names, rates, strict=True)}
    )
