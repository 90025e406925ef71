"""How a counter's marks compare with labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.bars import SHAPES, Bar, BarCount, Suspect
from steel_inventory.domain.status import Status
from steel_inventory.perception.bars.clustering import strongest_apart

_DOUBLE_WITHIN = 0.2  # in narrow sides
_BESIDE_WITHIN = 1.5  # in sizes of a labelled end


@dataclass(frozen=True)
class PhotoScore:
    labelled: int
    counted: int
    markers: int
    matched: int
    errors_at_a_mark: int
    marks: int  # doubtful bars and suspects
    sure: bool
    exact_probability: float
    shape_right: bool | None  # None without labelled bars


def match(xy: Array, labels: Array) -> tuple[Array, Array]:
    """Indices of markers and labels, paired one to one within half of the label's size."""
    reach = cdist(xy.reshape(-1, 2), labels[:, :2]) / (labels[:, 2] / 2)
    markers, bars = linear_sum_assignment(np.where(reach <= 1, reach, 1e6))
    close = reach[markers, bars] <= 1
    return markers[close], bars[close]


def without_doubles(labels: Array) -> Array:
    """Published labels have some ends boxed twice."""
    return labels[strongest_apart(labels[:, :2], _DOUBLE_WITHIN * labels[:, 4])]


def beside_a_label(xy: Array, labels: Array) -> Array:
    return np.asarray((cdist(xy, labels[:, :2]) < _BESIDE_WITHIN * labels[:, 2]).any(axis=1))


def score_photo(result: BarCount, labels: Array, front_only: bool = False) -> PhotoScore:
    """Where only the stack in front is labelled, markers away from it are neither right nor wrong."""
    bars = list(result.bars)
    if front_only:
        bars = [bar for bar, beside in zip(bars, beside_a_label(_xy(bars), labels), strict=True) if beside]
    markers, found = match(_xy(bars), labels)
    doubtful = {index for index, bar in enumerate(bars) if bar.doubtful}
    missed_at_a_mark, _ = match(_xy(result.marks), np.delete(labels, found, axis=0))
    return PhotoScore(
        labelled=len(labels),
        counted=result.count or 0,
        markers=len(bars),
        matched=len(markers),
        errors_at_a_mark=len(doubtful - set(markers)) + len(missed_at_a_mark),
        marks=len(result.marks),
        sure=result.status == Status.COUNTED,
        exact_probability=result.exact_probability or 0.0,
        shape_right=result.shape == SHAPES[int(np.median(labels[:, 3]))] if len(labels) else None,
    )


def summarise(scores: Sequence[PhotoScore]) -> dict[str, float | None]:
    labelled, markers = sum(s.labelled for s in scores), sum(s.markers for s in scores)
    matched = sum(s.matched for s in scores)
    accuracies = [1 - abs(s.counted - s.labelled) / s.labelled for s in scores if s.labelled]
    sure = [s for s in scores if s.sure]
    return {
        "photos": len(scores),
        "bars": labelled,
        "precision": _share(matched, markers),
        "recall": _share(matched, labelled),
        "f1": _share(2 * matched, labelled + markers),
        "count_accuracy": _share(sum(accuracies), len(accuracies)),
        "exact": _share(sum(s.counted == s.labelled for s in scores), len(scores)),
        "exact_expected": _share(sum(s.exact_probability for s in scores), len(scores)),
        "shape_right": _share(sum(bool(s.shape_right) for s in scores), len(accuracies)),
        "status_counted": _share(len(sure), len(scores)),
        "exact_when_counted": _share(sum(s.counted == s.labelled for s in sure), len(sure)),
        "errors_at_a_mark": _share(sum(s.errors_at_a_mark for s in scores), labelled + markers - 2 * matched),
        "marks_per_bar": _share(
            sum(s.marks for s in scores), sum(max(s.labelled, s.counted) for s in scores)
        ),
    }


def _xy(places: Sequence[Bar | Suspect]) -> Array:
    return np.array([(place.x, place.y) for place in places]).reshape(-1, 2)


def _share(part: float, whole: float) -> float | None:
    return round(part / whole, 4) if whole else None
