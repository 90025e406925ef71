"""How a classifier does on labelled captures, and which items that approves."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from steel_inventory.domain.classification import UNKNOWN, Classification
from steel_inventory.domain.progress import progress
from steel_inventory.imaging.photos import read_frame
from steel_inventory.learning.evaluation.captures import Capture
from steel_inventory.perception.items.classifier import Classifier

MIN_CAPTURES, MIN_SCENES, MIN_IDENTIFIED = 20, 3, 0.9
_SAME_PICTURE_WITHIN = 0.005  # cosine distance


@dataclass(frozen=True)
class Outcome:
    capture: Capture
    truth: str  # `unknown` for an item outside the catalogue
    by_color: str
    by_depth: str | None
    result: Classification  # as if every item were approved
    held_out_and_real: bool

    @property
    def by_blend(self) -> str:
        return max(self.result.probabilities, key=self.result.probabilities.__getitem__)

    @property
    def identified_as(self) -> str | None:
        return self.result.item if self.result.status == "identified" else None


def run_classifier(
    classifier: Classifier, captures: Sequence[Capture], brightness: float = 1.0
) -> list[Outcome]:
    card, items, outcomes = classifier.card, set(classifier.items), []
    for capture in progress(captures, "capture"):
        frame = read_frame(capture.path)
        shown = replace(frame, color=cv2.convertScaleAbs(frame.color, alpha=brightness))
        result, opinions = classifier.judge(shown, as_if_approved=True)
        is_a_reference = min(color for color, _ in opinions.distances.values()) < _SAME_PICTURE_WITHIN
        outcomes.append(
            Outcome(
                capture=capture,
                truth=capture.item if capture.item in items else UNKNOWN,
                by_color=card.classes[opinions.color.argmax()],
                by_depth=None if opinions.depth is None else card.classes[opinions.depth.argmax()],
                result=result,
                held_out_and_real=not (frame.simulated or is_a_reference),
            )
        )
    return outcomes


def summarise(outcomes: Sequence[Outcome], classes: Sequence[str]) -> dict[str, Any]:
    """Each network is scored on the classes that it has; the decisions on everything."""
    trained = [o for o in outcomes if o.truth in classes]
    decisions: dict[str, Counter[str]] = {}
    for outcome in outcomes:
        wrong = outcome.identified_as not in (None, outcome.truth)
        decisions.setdefault(outcome.capture.item, Counter())[
            "wrong" if wrong else outcome.result.status
        ] += 1
    return {
        "color": label_scores([(o.truth, o.by_color) for o in trained]),
        "depth": label_scores([(o.truth, o.by_depth) for o in trained if o.by_depth is not None]),
        "blend": label_scores([(o.truth, o.by_blend) for o in trained]),
        "decisions": {
            item: {status: counts[status] for status in ("identified", "review", "unknown", "wrong")}
            for item, counts in decisions.items()
        },
    }


def label_scores(truths_and_answers: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """Accuracy, and precision, recall and F1 as means over the true classes. Confusion rows are the truth."""
    labels = sorted({label for pair in truths_and_answers for label in pair})
    tally = Counter(truths_and_answers)
    if not tally:
        return {"pairs": 0}
    confusion = np.array([[tally[truth, answer] for answer in labels] for truth in labels])
    present = confusion.any(axis=1)
    right, true, answered = (v[present] for v in (confusion.diagonal(), confusion.sum(1), confusion.sum(0)))
    return {
        "pairs": int(true.sum()),
        "accuracy": round(float(right.sum() / true.sum()), 4),
        "precision": round(float((right / np.maximum(answered, 1)).mean()), 4),
        "recall": round(float((right / true).mean()), 4),
        "f1": round(float((2 * right / (true + answered)).mean()), 4),
        "labels": labels,
        "confusion": confusion.tolist(),
    }


def judge_item(item: str, outcomes: Sequence[Outcome]) -> tuple[bool | None, str]:
    """Whether the captures approve an item (None if they are too few to say), and what was measured."""
    usable = [outcome for outcome in outcomes if outcome.held_out_and_real]
    own, others = [o for o in usable if o.truth == item], [o for o in usable if o.truth != item]
    scenes = len({outcome.capture.scene for outcome in own})
    found, mistaken = (sum(outcome.identified_as == item for outcome in part) for part in (own, others))
    measured = (
        f"identified in {found} of {len(own)} real held-out captures from {scenes} scenes, "
        f"and wrongly in {mistaken} of {len(others)} others"
    )
    if mistaken:
        return False, measured
    if min(len(own), len(others)) < MIN_CAPTURES or scenes < MIN_SCENES:
        return None, f"{measured}; it takes {MIN_CAPTURES} of each, and {MIN_SCENES} scenes"
    return found >= MIN_IDENTIFIED * len(own), measured
