"""`train classifier`: both stages, from folders of pairs to a model folder with its report."""

import json
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from steel_inventory.domain.errors import InputError
from steel_inventory.learning.evaluation.captures import Capture, list_captures
from steel_inventory.learning.evaluation.classifier_report import scores_as_markdown, table
from steel_inventory.learning.evaluation.classifier_scores import run_classifier, summarise
from steel_inventory.learning.training.architectures import ItemNetwork, check_names
from steel_inventory.learning.training.export import to_onnx, with_half_size_weights
from steel_inventory.learning.training.pairs import Pair, input_size, load_pairs, split_off
from steel_inventory.learning.training.references import build_references, describer_size, teach_foregrounds
from steel_inventory.learning.training.stage_one import Candidate, Standing, Trainer, logits_of
from steel_inventory.learning.training.stage_two import calibrate
from steel_inventory.perception.items.card import COLOR_FILE, DEPTH_FILE, ClassifierCard, NetworkCard
from steel_inventory.perception.items.classifier import Classifier
from steel_inventory.perception.items.preprocessing import DepthEncoding
from steel_inventory.perception.model_folder import CARD_NAME, read_model, write_model

_PARTS = 7  # one scene in this many validates, and one tests
_FEW_SCENES = 6


@dataclass(frozen=True)
class ClassifierRecipe:
    color: tuple[str, ...]
    depth: tuple[str, ...]
    depth_encodings: tuple[DepthEncoding, ...]
    epochs: int
    fine_tuning_epochs: int
    folds: int
    longest_side: int
    pretrained: bool
    seed: int


@dataclass(frozen=True)
class _Data:
    size: tuple[int, int]
    training: list[Pair]
    validation: list[Pair]
    renders: list[Pair]
    test: list[Capture]


def train_classifier(
    data: Path, renders: Path | None, test: Path | None, out: Path, recipe: ClassifierRecipe, credit: str
) -> str:
    """Write the model folder and return its report. Stage I trains on `renders`, if given."""
    check_names(recipe.color + recipe.depth)
    _keep_site_changes(out)
    sets = _read(data, renders, test, recipe)
    everything = sets.training + sets.validation + sets.renders
    classes = tuple(sorted({pair.capture.item for pair in everything}))
    trainer = Trainer(classes, out / "checkpoints", recipe.pretrained, recipe.seed)
    color, color_ranking = _stage_one(
        trainer, [Candidate(name, "color") for name in recipe.color], sets, recipe
    )
    depth_candidates = [Candidate(name, code) for name in recipe.depth for code in recipe.depth_encodings]
    depth, depth_ranking = _stage_one(trainer, depth_candidates, sets, recipe)
    depth_architecture, encoding = depth_ranking[0].candidate
    assert encoding != "color"

    validation = [pair for pair in sets.validation if pair.depth is not None]
    blend = calibrate(
        logits_of(color, "color", validation),
        logits_of(depth, encoding, validation),
        truths=np.array([classes.index(pair.capture.item) for pair in validation]),
        scenes=len({pair.capture.scene for pair in validation}),
    )
    scenes = Counter(item for item, _ in {(pair.capture.item, pair.capture.scene) for pair in sets.training})
    if min(scenes.values()) < _FEW_SCENES:
        # With so few specimens each one matters: having set the vote, the validation scenes train too.
        for network, ranking in ((color, color_ranking), (depth, depth_ranking)):
            pairs = _with_uncaptured_items(sets.training + sets.validation, sets.renders)
            trainer.fine_tune(network, ranking[0].candidate, pairs, recipe.fine_tuning_epochs)
    items, files = build_references(everything, describer_size(sets.size))
    for name, network in ((COLOR_FILE, color), (DEPTH_FILE, depth)):
        files[name] = with_half_size_weights(to_onnx(network, *sets.size))
    card = ClassifierCard(
        files={},
        data=credit,
        classes=classes,
        items=items,
        input_size=sets.size,
        describer_size=describer_size(sets.size),
        depth_encoding=encoding,
        color=NetworkCard(
            architecture=color_ranking[0].candidate.architecture,
            temperature=blend.color_temperature,
            weight=blend.color_weight,
        ),
        depth=NetworkCard(
            architecture=depth_architecture,
            temperature=blend.depth_temperature,
            weight=round(1 - blend.color_weight, 2),
        ),
        training=json.loads(json.dumps(asdict(recipe)))
        | {"training_pairs": len(sets.training), "validation_pairs": len(sets.validation)}
        | {"stage_one_renders": len(sets.renders)},
    )
    card, classifier = write_model(out, card, files), Classifier(out)
    teach_foregrounds(classifier, everything)
    report = _report(card, color_ranking + depth_ranking, sets, classifier)
    (out / "report.md").write_text(report, encoding="utf-8")
    return report


def _keep_site_changes(out: Path) -> None:
    """Those in a site file outlive training. Those that older releases put in the card would not."""
    if (out / CARD_NAME).exists():
        card, _ = read_model(out, ClassifierCard)
        if any(item.approval or name not in card.classes for name, item in card.items.items()):
            raise InputError(
                f"{out} holds taught or approved items, which training would erase; choose another --out"
            )


def _read(data: Path, renders: Path | None, test: Path | None, recipe: ClassifierRecipe) -> _Data:
    captures = list_captures(data)
    test_captures = list_captures(test) if test else []
    rendered = list_captures(renders) if renders else []
    if len({capture.item for capture in captures + rendered}) < 2:
        raise InputError(f"{data}: training needs at least two items")
    if {c.path.resolve() for c in test_captures} & {c.path.resolve() for c in captures + rendered}:
        raise InputError(f"{test}: the test set holds pictures that would be trained on")
    size = input_size(captures, recipe.longest_side)
    pairs = load_pairs(captures, size)
    if test is None:
        pairs, held_out = split_off(pairs, _PARTS, recipe.seed)
        test_captures = [pair.capture for pair in held_out]
    return _Data(size, *split_off(pairs, _PARTS, recipe.seed), load_pairs(rendered, size), test_captures)


def _stage_one(
    trainer: Trainer, candidates: list[Candidate], sets: _Data, recipe: ClassifierRecipe
) -> tuple[ItemNetwork, list[Standing]]:
    source = sets.renders or sets.training
    parts = [
        split_off(source, recipe.folds, recipe.seed, k)[0] for k in range(recipe.folds) if recipe.folds > 1
    ]
    network, ranking = trainer.winner(
        candidates, [(p, sets.validation) for p in parts or [source]], recipe.epochs
    )
    if sets.renders or parts:
        pairs = _with_uncaptured_items(sets.training, sets.renders)
        trainer.fine_tune(network, ranking[0].candidate, pairs, recipe.fine_tuning_epochs)
    return network, ranking


def _with_uncaptured_items(pairs: list[Pair], renders: list[Pair]) -> list[Pair]:
    """Items without real captures stay in as renders, or fine-tuning would forget them."""
    captured = {pair.capture.item for pair in pairs}
    return pairs + [pair for pair in renders if pair.capture.item not in captured]


def _report(card: ClassifierCard, ranking: list[Standing], sets: _Data, classifier: Classifier) -> str:
    outcomes = run_classifier(classifier, sets.test)
    rows = [
        [standing.candidate.channel, standing.candidate.architecture, *standing[1:]] for standing in ranking
    ]
    rendered = [name for name, item in card.items.items() if item.seen_in == "renders"]
    parts = [
        f"# Classifier {card.model_hash}",
        f"Known only from renders: {', '.join(rendered) or 'none'}.",
        f"## Stage I: ranking on {len(sets.validation)} validation pairs",
        table(["input", "architecture", "f1", "log loss"], rows),
        "## Stage II: the vote, fitted on the same pairs",
        table(
            ["network", "architecture", "temperature", "weight"],
            [
                [name, *net.model_dump().values()]
                for name, net in (("colour", card.color), ("depth", card.depth))
            ],
        ),
        f"## Test: {len(outcomes)} pairs from {len({o.capture.scene for o in outcomes})} unseen scenes",
        scores_as_markdown(summarise(outcomes, card.classes)),
    ]
    return "\n\n".join(parts) + "\n"
