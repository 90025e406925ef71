"""`train`: make a model folder from labelled data."""

import argparse
import json
from importlib.util import find_spec
from pathlib import Path

from steel_inventory.cli.arguments import Commands, add_command, model_folder, names, positive
from steel_inventory.domain.errors import InputError

_DEPTH_ENCODINGS = ("normals", "colormap")


def add_parser(commands: Commands) -> None:
    models = commands.add_parser("train", help="train a model; run it again to resume").add_subparsers(
        metavar="MODEL", required=True
    )
    counter = add_command(
        models, "counter", "train the bar counter on drawings and labelled photos", _counter
    )
    option = counter.add_argument
    option("data", nargs="?", type=Path, metavar="COCO", help="annotations.json or its folder; default: none")
    option("--no-bars", type=Path, metavar="DIR", help="photos without bars; a third is held out")
    option(
        "--from",
        dest="start_from",
        nargs="?",
        const="counter",
        type=model_folder,
        metavar="DIR",
        help="fine-tune this model, or by default the shipped one",
    )
    option("--steps", type=positive, help="default: 24000, or 500 with --from")
    option("--drawings", type=positive, help="drawn bundles; default: a tenth of the steps, 120 to 1800")
    option("--rate", type=float, help="the peak learning rate; default: 0.003, or 0.0004 with --from")

    classifier = add_command(
        models, "classifier", "train the colour and depth networks and their vote", _classifier
    )
    option = classifier.add_argument
    option("data", type=Path, metavar="DIR", help="ITEM/SCENE/NAME_color.* with NAME_depth.png")
    option(
        "--renders", type=Path, metavar="DIR", help="train on these first, rank on DIR, then fine-tune on DIR"
    )
    option("--test", type=Path, metavar="DIR", help="the test set; default: scenes held out of DIR")
    option(
        "--color", type=names, default="densenet121", metavar="A,B", help="to compare; default: %(default)s"
    )
    option("--depth", type=names, default="resnet50", metavar="A,B", help="to compare; default: %(default)s")
    option("--depth-encoding", choices=_DEPTH_ENCODINGS, help="default: compare both")
    option("--epochs", type=positive, default=6, help="default: %(default)s")
    option("--fine-tuning-epochs", type=positive, default=6, help="default: %(default)s")
    option("--folds", type=positive, default=1, help="rank by the mean of this many folds")
    option(
        "--size", type=positive, default=224, metavar="PX", help="the input's long side; default: %(default)s"
    )
    option("--from-scratch", action="store_true", help="start the pair without ImageNet weights")

    for parser in (counter, classifier):
        parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the model folder")
        parser.add_argument(
            "--credit", default="not stated", help="the data's sources and terms, for the card"
        )
        parser.add_argument("--seed", type=int, default=0)


def _require_torch() -> None:
    if not all(find_spec(name) for name in ("torch", "timm", "onnx")):
        raise InputError("training needs PyTorch: in the checkout, run pip install '.[train]'")


def _counter(args: argparse.Namespace) -> int:
    _require_torch()
    from steel_inventory.imaging.photos import find_photos
    from steel_inventory.learning.evaluation.coco import read_coco
    from steel_inventory.learning.training.counter import train_counter
    from steel_inventory.learning.training.counter_fitting import CounterRecipe

    without_bars = find_photos([args.no_bars]) if args.no_bars else []
    steps = args.steps or (500 if args.start_from else 24000)
    rate = args.rate or (4e-4 if args.start_from else 3e-3)
    if not 0 < rate < 1:
        raise InputError("--rate must lie between 0 and 1")
    recipe = CounterRecipe(steps, args.drawings or min(max(steps // 10, 120), 1800), rate, args.seed)
    photos = read_coco(args.data) if args.data else []
    card = train_counter(photos, without_bars, args.out, recipe, args.credit, args.start_from)
    print(json.dumps(card.training, indent=2))
    return 0


def _classifier(args: argparse.Namespace) -> int:
    _require_torch()
    from steel_inventory.learning.training.classifier import ClassifierRecipe, train_classifier

    recipe = ClassifierRecipe(
        color=args.color,
        depth=args.depth,
        depth_encodings=(args.depth_encoding,) if args.depth_encoding else ("normals", "colormap"),
        epochs=args.epochs,
        fine_tuning_epochs=args.fine_tuning_epochs,
        folds=args.folds,
        longest_side=args.size,
        pretrained=not args.from_scratch,
        seed=args.seed,
    )
    print(train_classifier(args.data, args.renders, args.test, args.out, recipe, args.credit))
    return 0
