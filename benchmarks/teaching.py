"""Teaches the shipped classifier every class of an RGB-D folder, and scores it on the other specimens.

Usage: python benchmarks/teaching.py DIR…, each with CLASS/SPECIMEN/NAME_color.png.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from steel_inventory.learning.evaluation.captures import Capture, list_captures
from steel_inventory.learning.evaluation.classifier_report import table
from steel_inventory.learning.evaluation.classifier_scores import run_classifier, summarise
from steel_inventory.perception.items.classifier import Classifier
from steel_inventory.perception.items.teaching import MIN_CAPTURES, teach_pairs
from steel_inventory.perception.model_folder import SHIPPED_MODELS

TAUGHT, TESTED_PER_SPECIMEN = 10, 30


def spread(captures: list[Capture], count: int) -> list[Capture]:
    return [captures[i] for i in np.linspace(0, len(captures) - 1, min(count, len(captures))).astype(int)]


def main() -> None:
    specimens: dict[str, dict[str, list[Capture]]] = {}
    for capture in (capture for folder in sys.argv[1:] for capture in list_captures(Path(folder))):
        specimens.setdefault(capture.item, {}).setdefault(capture.scene, []).append(capture)
    with tempfile.TemporaryDirectory() as folder:
        model = shutil.copytree(SHIPPED_MODELS / "classifier", Path(folder) / "model")
        tests, notes = [], {}
        for item, by_scene in specimens.items():
            first, *others = by_scene.values()
            if len(first) < MIN_CAPTURES:
                notes[item], others = "not taught", [first, *others]
            else:
                lesson, start = spread(first, TAUGHT), time.perf_counter()
                teach_pairs(Classifier(model), item, [capture.path for capture in lesson])
                notes[item] = f"{time.perf_counter() - start:.1f} s; {len(others)} other specimens"
                others = others or [[capture for capture in first if capture not in lesson]]
            tests += [capture for specimen in others for capture in spread(specimen, TESTED_PER_SPECIMEN)]
        classifier = Classifier(model)
        decisions = summarise(run_classifier(classifier, tests), classifier.card.classes)["decisions"]
    rows = [[item, notes[item], *counts.values()] for item, counts in decisions.items()]
    print(table(["item", "taught in", "identified", "review", "unknown", "identified wrongly"], rows))


if __name__ == "__main__":
    main()
