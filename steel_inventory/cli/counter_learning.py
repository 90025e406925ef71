"""`train counter` and `evaluate counter`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from cyclopts import Parameter

from steel_inventory.cli.options import (
    POSITIVE,
    AsJson,
    Model,
    model_folder,
)
from steel_inventory.cli.train import Credit, ModelOut, require_torch
from steel_inventory.domain.bars import SHAPES
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.progress import progress
from steel_inventory.imaging.photos import find_photos
from steel_inventory.learning.evaluation.coco import read_coco
from steel_inventory.learning.evaluation.counter_scores import score_photo, summarise
from steel_inventory.learning.evaluation.drawn_bundles import FOR_TESTS, drawn_bundles
from steel_inventory.learning.evaluation.several_photos import score_together
from steel_inventory.learning.evaluation.variants import varied
from steel_inventory.perception.bars.counter import BarCounter


def train(
    *sites: Path,
    out: ModelOut,
    no_bars: Path | None = None,
    start_from: Annotated[list[str] | None, Parameter(name="--from", consume_multiple=(0, 1))] = None,
    steps: Annotated[int | None, POSITIVE] = None,
    drawings: Annotated[int | None, POSITIVE] = None,
    rate: float | None = None,
    batch: Annotated[int, POSITIVE] = 8,
    teacher_steps: Annotated[int | None, POSITIVE] = None,
    credit: Credit = "not stated",
    seed: int = 0,
    bfloat16: bool = False,
) -> None:
    """Train the bar counter on drawings and labelled photos.

    Args:
        sites: For each site, annotations.json or its folder. Without any, only drawings are used.
        no_bars: Photos without bars. A third is held out.
        start_from: Fine-tune this model or, without a name, the shipped one.
        steps: Default: 24000, or 500 with --from.
        drawings: How many drawn bundles. Default: a tenth of the steps, from 120 to 1800.
        rate: The peak learning rate. Default: 0.0015, or 0.0003 with --from.
        batch: Crops in a step. A GPU wants 128.
        teacher_steps: Train a large network for so many steps, and learn from it too. Slow without a GPU.
        bfloat16: Twice as fast on a GPU or a processor with AVX512-BF16, and slower on others.
    """
    require_torch()
    from steel_inventory.learning.training.counter import train_counter
    from steel_inventory.learning.training.counter_fitting import CounterRecipe

    base = None if start_from is None else model_folder(start_from[0] if start_from else "counter")
    steps, rate = steps or (500 if base else 24000), rate or (3e-4 if base else 1.5e-3)
    if not 0 < rate < 1:
        raise InputError("--rate must lie between 0 and 1")
    drawings = drawings or min(max(steps // 10, 120), 1800)
    recipe = CounterRecipe(steps, drawings, rate, seed, batch, teacher_steps or 0, bfloat16)
    without_bars = find_photos([no_bars]) if no_bars else []
    card = train_counter([read_coco(site) for site in sites], without_bars, out, recipe, credit, base)
    print(json.dumps(card.training, indent=2))


def evaluate(
    data: Path | None = None,
    /,
    *,
    drawn: str | None = None,
    flush: bool = False,
    front_only: bool = False,
    together: bool = False,
    variant: Literal["grey", "recoloured", "rotated", "half_size", "cluttered"] | None = None,
    model: Model = None,
    as_json: AsJson = False,
) -> None:
    """Score the counter on photos with COCO labels.

    Args:
        data: annotations.json, or its folder.
        drawn: Score 100 drawn bundles of this shape instead.
        flush: With --drawn: square-on, with even ends and no tags.
        front_only: Only the stack in front is labelled, so markers away from it are not scored.
        together: Count the photos of each bundle together.
        variant: Change every picture first.
    """
    counter = BarCounter.load(model_folder(model))
    if together:
        if not data or drawn or variant:
            raise InputError("--together takes labelled photos, without --drawn or --variant")
        return _print_scores(score_together(counter, read_coco(data)), as_json)
    if data and not drawn:
        pictures = ((photo.read(), photo.bars) for photo in read_coco(data))
    elif drawn in SHAPES and not data:
        pictures = (each for each in drawn_bundles(drawn, 100, FOR_TESTS, rough=not flush))
    else:
        raise InputError(f"give either labelled photos, or --drawn with one of {', '.join(SHAPES)}")
    if variant:
        rng = np.random.default_rng(2**31)
        pictures = (varied(variant, rng, *picture) for picture in pictures)
    scores = [
        score_photo(counter.count(Frame(color)), bars, front_only)
        for color, bars in progress(pictures, "photo")
    ]
    return _print_scores(summarise(scores), as_json)


def _print_scores(scores: dict[str, float | None], as_json: bool) -> None:
    print(
        json.dumps(scores) if as_json else "\n".join(f"{name:22} {value}" for name, value in scores.items())
    )
