"""How a counter's marks compare with labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.bars import SHAPES, BarCount


@dataclass(frozen=True)
class PhotoScore:
    labelled: int
    counted: int
    matched: int
    errors_at_a_mark: int
    marks: int  # doubtful bars and suspects
    sure: bool
    shape_right: bool | None  # None without labelled bars


def match(xy: Array, labels: Array) -> tuple[Array, Array]:
    """Indices of markers and labels, paired one to one within half of the label's size."""
    reach = cdist(xy.reshape(-1, 2), labels[:, :2]) / (labels[:, 2] / 2)
    markers, bars = linear_sum_assignment(np.where(reach <= 1, reach, 1e6))
    close = reach[markers, bars] <= 1
    return markers[close], bars[close]


def score_photo(result: BarCount, labels: Array) -> PhotoScore:
    markers, found = match(np.array([(bar.x, bar.y) for bar in result.bars]), labels)
    doubtful = [index for index, bar in enumerate(result.bars) if bar.doubtful]
    marks = [(result.bars[index].x, result.bars[index].y) for index in doubtful]
    marks += [(suspect.x, suspect.y) for suspect in result.suspects]
    missed_at_a_mark, _ = match(np.array(marks), np.delete(labels, found, axis=0))
    return PhotoScore(
        labelled=len(labels),
        counted=len(result.bars),
        matched=len(markers),
        errors_at_a_mark=len(set(doubtful) - set(markers)) + len(missed_at_a_mark),
        marks=len(marks),
        sure=result.status == "counted",
        shape_right=result.shape == SHAPES[int(np.median(labels[:, 3]))] if len(labels) else None,
    )


def summarise(scores: Sequence[PhotoScore]) -> dict[str, float | None]:
    labelled, counted = sum(s.labelled for s in scores), sum(s.counted for s in scores)
    matched = sum(s.matched for s in scores)
    accuracies = [1 - abs(s.counted - s.labelled) / s.labelled for s in scores if s.labelled]
    sure = [s for s in scores if s.sure]
    return {
        "photos": len(scores),
        "bars": labelled,
        "precision": _share(matched, counted),
        "recall": _share(matched, labelled),
        "f1": _share(2 * matched, labelled + counted),
        "count_accuracy": _share(sum(accuracies), len(accuracies)),
        "exact": _share(sum(s.counted == s.labelled for s in scores), len(scores)),
        "shape_right": _share(sum(bool(s.shape_right) for s in scores), len(accuracies)),
        "status_counted": _share(len(sure), len(scores)),
        "exact_when_counted": _share(sum(s.counted == s.labelled for s in sure), len(sure)),
        "errors_at_a_mark": _share(sum(s.errors_at_a_mark for s in scores), labelled + counted - 2 * matched),
        "marks_per_bar": _share(sum(s.marks for s in scores), labelled),
    }


def _share(part: float, whole: float) -> float | None:
    return round(part / whole, 4) if whole else None
