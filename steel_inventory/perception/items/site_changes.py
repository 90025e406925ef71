"""Changes that a site makes to a classifier without training: taught items and approvals."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from filelock import FileLock

from steel_inventory.domain.classification import UNKNOWN
from steel_inventory.domain.errors import InputError
from steel_inventory.imaging.photos import read_frame
from steel_inventory.perception.items.card import GALLERY_FILE, ClassifierCard, ItemCard
from steel_inventory.perception.items.classifier import Classifier, default_model_folder, site_model_folder
from steel_inventory.perception.items.gallery import USUAL_RADII, Gallery
from steel_inventory.perception.model_folder import SHIPPED_MODELS, read_model, write_model

MIN_CAPTURES, MAX_CAPTURES = 5, 300


def teach(item: str, captures: Sequence[Path], folder: Path | None, replace: bool = False) -> Path:
    """Add references for a new or known item, and return the model folder that now has them."""
    if not item.strip() or item != item.strip() or item == UNKNOWN or not item.isprintable():
        raise InputError(f"{item!r} cannot be an item's name")
    if not MIN_CAPTURES <= len(captures) <= MAX_CAPTURES:
        raise InputError(f"teaching takes {MIN_CAPTURES} to {MAX_CAPTURES} captures, not {len(captures)}")
    with _changing(folder) as (source, target):
        classifier = Classifier(source)
        card, files = read_model(source, ClassifierCard)
        if replace and item in card.classes:
            raise InputError(f"{item} is one of the networks' own classes; only training replaces it")
        frames = (read_frame(path) for path in captures)
        descriptions, rendered = zip(*((classifier.describe(f), f.simulated) for f in frames), strict=True)
        kept = (classifier.gallery.items != item) | (not replace)
        gallery = Gallery.of(
            np.append(classifier.gallery.items[kept], [item] * len(captures)),
            np.concatenate([classifier.gallery.descriptions[kept], descriptions]),
        )
        items = dict(card.items)
        if replace or item not in items:
            # A few captures of one pallet say little of how the next will look, so the usual radii stand.
            items[item] = ItemCard(
                seen_in="renders" if any(rendered) else "captures",
                color_radius=USUAL_RADII[0],
                depth_radius=USUAL_RADII[1],
            )
        write_model(
            target, card.model_copy(update={"items": items}), files | {GALLERY_FILE: gallery.to_bytes()}
        )
    return target


def record_approvals(approvals: dict[str, str], folder: Path | None) -> Path:
    """Store what was measured for each approved item. An empty text withdraws an approval."""
    with _changing(folder) as (source, target):
        card, files = read_model(source, ClassifierCard)
        changed = {
            name: card.items[name].model_copy(update={"approval": text}) for name, text in approvals.items()
        }
        write_model(target, card.model_copy(update={"items": card.items | changed}), files)
    return target


@contextmanager
def _changing(folder: Path | None) -> Iterator[tuple[Path, Path]]:
    """The folders to read and to write, with other writers held off."""
    target = folder or site_model_folder()
    if SHIPPED_MODELS.resolve() in target.resolve().parents:
        raise InputError(f"{target}: the shipped model is never changed; copy it, or leave out --model")
    if folder is not None:
        read_model(folder, ClassifierCard)
    target.mkdir(parents=True, exist_ok=True)
    with FileLock(target / ".lock"):
        yield folder or default_model_folder(), target
