"""`train classifier` and `evaluate classifier`."""

import json
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter, validators

from steel_inventory.cli.options import POSITIVE, AsJson, Model, RigFile, model_folder, names, tell
from steel_inventory.cli.train import Credit, ModelOut, require_torch
from steel_inventory.learning.evaluation.captures import list_captures
from steel_inventory.learning.evaluation.classifier_report import scores_as_markdown
from steel_inventory.learning.evaluation.classifier_scores import judge_item, run_classifier, summarise
from steel_inventory.rigs.setup.file import read_rig


def train(
    data: Path,
    /,
    *,
    out: ModelOut,
    renders: Path | None = None,
    test: Path | None = None,
    color: str = "densenet121",
    depth: str = "resnet50",
    depth_encoding: Literal["normals", "colormap"] | None = None,
    epochs: Annotated[int, POSITIVE] = 6,
    fine_tuning_epochs: Annotated[int, POSITIVE] = 6,
    folds: Annotated[int, POSITIVE] = 1,
    size: Annotated[int, POSITIVE] = 224,
    from_scratch: bool = False,
    credit: Credit = "not stated",
    seed: int = 0,
) -> None:
    """Train the colour and depth networks and their vote.

    Args:
        data: ITEM/SCENE/NAME_color.* with NAME_depth.png.
        renders: Train on these first, rank on DATA, then fine-tune on DATA.
        test: The test set. Default: scenes held out of DATA.
        color: The colour networks to compare, between commas.
        depth: The depth networks to compare, between commas.
        depth_encoding: Default: compare both.
        folds: Rank by the mean of this many folds.
        size: The input's long side in pixels.
        from_scratch: Start the pair without ImageNet weights.
    """
    require_torch()
    from steel_inventory.learning.training.classifier import ClassifierRecipe, train_classifier

    recipe = ClassifierRecipe(
        color=names(color),
        depth=names(depth),
        depth_encodings=(depth_encoding,) if depth_encoding else ("normals", "colormap"),
        epochs=epochs,
        fine_tuning_epochs=fine_tuning_epochs,
        folds=folds,
        longest_side=size,
        pretrained=not from_scratch,
        seed=seed,
    )
    print(train_classifier(data, renders, test, out, recipe, credit))


def evaluate(
    data: Path,
    /,
    *,
    dry_run: bool = False,
    darkened: bool = False,
    model: Model = None,
    rig: RigFile = None,
    as_json: AsJson = False,
) -> None:
    """Score the classifier, and approve the items that real captures confirm.

    Args:
        data: ITEM/SCENE/NAME_color.* with NAME_depth.png.
        dry_run: Change no approval.
        darkened: Score with a tenth of the colour's brightness.
    """
    classifier = read_rig(rig).classifier.load(model_folder(model))
    outcomes = run_classifier(classifier, list_captures(data), brightness=0.1 if darkened else 1.0)
    scores = summarise(outcomes, classifier.card.classes)
    print(json.dumps(scores) if as_json else scores_as_markdown(scores))
    if darkened:
        return

    changes, waiting = {}, classifier.waiting_for_approval
    for name in classifier.known_from_renders:
        passed, measured = judge_item(name, outcomes)
        verdict = {True: "passes", False: "fails", None: "undecided"}[passed]
        tell(f"{name} {verdict}: {measured}")
        if passed or (passed is False and name not in waiting):
            changes[name] = measured if passed else ""
    if changes and not dry_run:
        classifier.site.approve(changes, classifier.networks.hash)
        tell(f"Approvals saved in {classifier.site.folder}.")


def train_matcher(
    *bar_photos: Annotated[Path, Parameter(required=True)],
    no_bars: Path,
    out: ModelOut,
    shapes: Annotated[int, Parameter(validator=validators.Number(gte=40))] = 900,
    steps: Annotated[int, POSITIVE] = 5500,
    credit: Credit = "not stated",
) -> None:
    """Rebuild the shipped form network and photographs of bars. A site never needs this.

    Args:
        bar_photos: Folders with COCO labels of bar ends.
        no_bars: Photos without bars.
        shapes: How many generated pieces the form network learns from.
    """
    require_torch()
    from steel_inventory.learning.training import matcher

    card = matcher.train_matcher(bar_photos, no_bars, out, shapes, steps, credit)
    tell(f"Matcher {card.model_hash} is in {out}.")
