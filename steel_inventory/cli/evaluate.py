"""`evaluate`: score a model on labelled data."""

import argparse
import json
import sys
from pathlib import Path

from steel_inventory.cli.arguments import Commands, add_command, add_json, add_model
from steel_inventory.domain.bars import SHAPES

_VARIANTS = ("grey", "recoloured", "rotated", "half_size", "cluttered")


def add_parser(commands: Commands) -> None:
    models = commands.add_parser("evaluate", help="score a model on labelled data").add_subparsers(
        metavar="MODEL", required=True
    )
    counter = add_command(models, "counter", "score the counter on photos with COCO labels", _counter)
    data = counter.add_mutually_exclusive_group(required=True)
    data.add_argument("data", nargs="?", type=Path, metavar="COCO", help="annotations.json, or its folder")
    data.add_argument("--drawn", choices=SHAPES, metavar="SHAPE", help="100 drawn bundles instead")
    counter.add_argument(
        "--flush", action="store_true", help="with --drawn: square-on, with even ends and no tags"
    )
    counter.add_argument("--variant", choices=_VARIANTS, help="change every picture first")
    classifier = add_command(
        models,
        "classifier",
        "score the classifier, and approve the items that real captures confirm",
        _classifier,
    )
    classifier.add_argument(
        "data", type=Path, metavar="DIR", help="ITEM/SCENE/NAME_color.* with NAME_depth.png"
    )
    classifier.add_argument("--dry-run", action="store_true", help="change no approval")
    classifier.add_argument("--darkened", action="store_true", help="with a tenth of the colour's brightness")
    for parser in (counter, classifier):
        add_model(parser)
        add_json(parser)


def _counter(args: argparse.Namespace) -> int:
    import numpy as np
    from tqdm import tqdm

    from steel_inventory.domain.frames import Frame
    from steel_inventory.learning.evaluation.coco import read_coco
    from steel_inventory.learning.evaluation.counter_scores import score_photo, summarise
    from steel_inventory.learning.evaluation.drawn_bundles import FOR_TESTS, drawn_bundles
    from steel_inventory.learning.evaluation.variants import varied
    from steel_inventory.perception.bars.counter import BarCounter

    counter = BarCounter.load(args.model)
    if args.drawn:
        pictures = drawn_bundles(args.drawn, 100, FOR_TESTS, rough=not args.flush)
    else:
        pictures = ((photo.read(), photo.bars) for photo in read_coco(args.data))
    if args.variant:
        rng = np.random.default_rng(2**31)
        pictures = (varied(args.variant, rng, *picture) for picture in pictures)
    progress = tqdm(pictures, unit="photo", leave=False)
    scores = summarise([score_photo(counter.count(Frame(color)), bars) for color, bars in progress])
    print(
        json.dumps(scores) if args.json else "\n".join(f"{name:20} {value}" for name, value in scores.items())
    )
    return 0


def _classifier(args: argparse.Namespace) -> int:
    from steel_inventory.learning.evaluation.captures import list_captures
    from steel_inventory.learning.evaluation.classifier_report import scores_as_markdown
    from steel_inventory.learning.evaluation.classifier_scores import judge_item, run_classifier, summarise
    from steel_inventory.perception.items.classifier import Classifier
    from steel_inventory.perception.items.site_changes import record_approvals

    classifier = Classifier(args.model)
    outcomes = run_classifier(classifier, list_captures(args.data), brightness=0.1 if args.darkened else 1.0)
    scores = summarise(outcomes, classifier.card.classes)
    print(json.dumps(scores) if args.json else scores_as_markdown(scores))
    if args.darkened:
        return 0

    changes = {}
    for name, item in classifier.card.items.items():
        if item.seen_in == "renders":
            passed, measured = judge_item(name, outcomes)
            verdict = {True: "passes", False: "fails", None: "undecided"}[passed]
            print(f"{name} {verdict}: {measured}", file=sys.stderr)
            if passed or (passed is False and item.approval):
                changes[name] = measured if passed else ""
    if changes and not args.dry_run:
        folder = record_approvals(changes, args.model)
        print(f"Approvals saved in {folder}. Restart running nodes.", file=sys.stderr)
    return 0
