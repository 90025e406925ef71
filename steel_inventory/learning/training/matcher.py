"""`train matcher`: the shipped folder that has the form network and the photographs of bars."""

from collections.abc import Sequence
from pathlib import Path

from steel_inventory.domain.progress import progress
from steel_inventory.imaging.photos import find_photos
from steel_inventory.learning.evaluation.coco import read_coco
from steel_inventory.learning.training.form import train_form
from steel_inventory.learning.training.form_examples import example_of
from steel_inventory.learning.training.photographs import describe_photographs
from steel_inventory.perception.items.card import (
    DESCRIBER_FILE,
    FORM_FILE,
    PHOTOGRAPHS_FILE,
    ClassifierCard,
    MatcherCard,
)
from steel_inventory.perception.items.networks import SHIPPED_CLASSIFIER
from steel_inventory.perception.items.shipped_matcher import shipped_describer
from steel_inventory.perception.model_folder import read_model, write_model
from steel_inventory.perception.runtime import RuntimeSettings


def train_matcher(
    bar_photos: Sequence[Path], no_bars: Path, out: Path, shapes: int, steps: int, credit: str
) -> MatcherCard:
    """Every other picture of `no_bars` bounds the photographs' radius; the rest are left for testing."""
    photos = [photo for folder in bar_photos for photo in read_coco(folder)]
    photographs = describe_photographs(
        photos, find_photos([no_bars])[::2], shipped_describer(RuntimeSettings())
    )
    examples = [example_of(number) for number in progress(range(shapes), "shape")]
    card = MatcherCard(
        files={},
        data=credit,
        describer=read_model(SHIPPED_CLASSIFIER, ClassifierCard)[0].files[DESCRIBER_FILE],
        photograph_radius=photographs.radius,
        training={
            "shapes": shapes,
            "steps": steps,
            "photos": len(photos),
            "held_out_within_radius": photographs.held_out_within_radius,
        },
    )
    files = {FORM_FILE: train_form(examples, out / "checkpoints", steps), PHOTOGRAPHS_FILE: photographs.file}
    return write_model(out, card, files)
