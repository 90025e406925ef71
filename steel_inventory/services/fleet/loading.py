"""Loading each kind of model with its hash. One from a release must also give an answer before it is used."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from steel_inventory.domain.frames import Frame
from steel_inventory.perception.items.site import site_folder
from steel_inventory.perception.runtime import RuntimeSettings
from steel_inventory.rigs.setup.models import ClassifierSettings, CounterSettings

if TYPE_CHECKING:
    from steel_inventory.perception.bars.counter import BarCounter
    from steel_inventory.perception.items.classifier import Classifier
    from steel_inventory.perception.pieces.counter import PieceCounter


def load_counter(settings: CounterSettings, released: Path | None) -> tuple["BarCounter", str]:
    counter = settings.model_copy(update={"model": released or settings.model}).load()
    if released:
        counter.count(_grey_view())
    return counter, counter.card.model_hash


def load_classifier(settings: ClassifierSettings, released: Path | None) -> tuple["Classifier", str]:
    """The site's references stay where they are, and lie over the new networks."""
    on_its_site = settings.model_copy(update={"site": site_folder(settings.model, settings.site)})
    classifier = (on_its_site if released else settings).load(released)
    if released:
        classifier.classify(_grey_view())
    return classifier, classifier.networks.card.model_hash


def load_piece_counter(runtime: RuntimeSettings, released: Path | None) -> tuple["PieceCounter", str]:
    from steel_inventory.perception.pieces.counter import PieceCounter

    counter = PieceCounter.load(released, runtime)
    return counter, counter.model_hash


def _grey_view() -> Frame:
    return Frame(np.full((240, 320, 3), 128, np.uint8), np.full((240, 320), 1000, np.uint16))
