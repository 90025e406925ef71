"""Adding to what a site's classifier knows, without training."""

import time
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path

from steel_inventory.domain.classification import EMPTY, UNKNOWN
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.values import MAX_NAME
from steel_inventory.imaging.encoding import jpeg
from steel_inventory.imaging.photos import read_frame
from steel_inventory.imaging.separation import Load, load_in
from steel_inventory.imaging.sweep_folder import Sweep
from steel_inventory.perception.items.catalogue import stored
from steel_inventory.perception.items.classifier import Classifier
from steel_inventory.perception.items.lessons import Lesson, lesson_of_pairs, lesson_of_sweep
from steel_inventory.perception.items.likeness import load_cues, voted
from steel_inventory.perception.items.parts import Kind, parts_to_bytes
from steel_inventory.perception.items.site import PICTURE, PIECES, Reference
from steel_inventory.perception.pieces.reference import make_reference

MIN_CAPTURES, MAX_CAPTURES = 5, 300
_AGREEING = 1.15  # in strangeness


def teach_pairs(
    classifier: Classifier, item: str, captures: Sequence[Path], by: str = "", replace: bool = False
) -> Reference:
    _require_teachable(classifier, item)
    if not MIN_CAPTURES <= len(captures) <= MAX_CAPTURES:
        raise InputError(f"teaching takes {MIN_CAPTURES} to {MAX_CAPTURES} captures, not {len(captures)}")
    return teach_frames(classifier, item, map(read_frame, captures), str(captures[0].parent), by, replace)


def teach_frames(
    classifier: Classifier,
    item: str,
    frames: Iterable[Frame],
    source: str,
    by: str = "",
    replace: bool = False,
) -> Reference:
    _require_teachable(classifier, item)
    lesson = lesson_of_pairs(
        frames, classifier.shipped.describe, classifier.vote.min_valid_depth, item == EMPTY
    )
    reference = Reference(_new_id(), item, None, source, by, time.time_ns(), lesson.simulated, False, False)
    return _add(classifier, reference, lesson, {}, classifier.site.references(item) if replace else [])


def teach_sweep(
    classifier: Classifier,
    item: str,
    sweep: Sweep,
    pieces: int | None = None,
    *,
    source: str = "",
    by: str = "",
    confirmed: bool = False,
    replace: bool = False,
    load: Load | None = None,
    reference_id: str = "",
    added_ns: int = 0,
) -> Reference:
    """Teach the item's looks and, given the number of pieces, its counting.

    `confirmed` is for a count that a person gave in a stock-take. Such a reference takes the place of an
    earlier one from the same `source`, and is held back while it is unlike the item's other sweeps.
    Rigs that may each learn the same lesson give it the same `reference_id` and `added_ns`.
    """
    _require_teachable(classifier, item)
    load = load or load_in(sweep)
    if item == EMPTY and (load.mask.any() or pieces):
        raise InputError("something lies in this location, so it cannot teach what an empty one looks like")
    if item != EMPTY and not load.mask.any():
        raise InputError(f"no load can be seen in this sweep, so it cannot teach {item}")
    counts = item != EMPTY and pieces is not None
    contents = {PIECES: make_reference(load, pieces or 0).to_bytes()} if counts else {}
    lesson = lesson_of_sweep(sweep, load, classifier.shipped.describe)

    earlier = classifier.site.references(item)
    replaced = earlier if replace else []
    if confirmed and source:
        replaced = replaced + [r for r in classifier.site.references(source=source) if r.confirmed]
    reference = Reference(
        id=reference_id or _new_id(),
        item=item,
        pieces=pieces if counts else None,
        source=source,
        by=by,
        added_ns=added_ns or time.time_ns(),
        simulated=lesson.simulated,
        is_sweep=True,
        confirmed=confirmed,
        agrees_with=tuple(each.id for each in earlier if each.is_sweep and _agree(classifier, lesson, each)),
    )
    return _add(classifier, reference, lesson, contents, replaced)


def _require_teachable(classifier: Classifier, item: str) -> None:
    if (
        not item.strip()
        or item != item.strip()
        or item == UNKNOWN
        or not item.isprintable()
        or len(item) > MAX_NAME
    ):
        raise InputError(f"{item[:MAX_NAME]!r} cannot be an item's name")
    classifier.site.require_writable()


def _new_id() -> str:
    return uuid.uuid4().hex[:12]


def _agree(classifier: Classifier, lesson: Lesson, earlier: Reference) -> bool:
    if Kind.WINDOW not in lesson.described:  # both show an empty location
        return True
    known = classifier.catalogue.described(earlier.id, Kind.WINDOW)
    return bool(voted(load_cues(Kind.WINDOW, lesson.described[Kind.WINDOW], known)) <= _AGREEING)


def _add(
    classifier: Classifier,
    reference: Reference,
    lesson: Lesson,
    contents: dict[str, bytes],
    replaced: Sequence[Reference],
) -> Reference:
    described, summaries = stored(reference.id, lesson.described, classifier.shipped.hash)
    pictures = {kind.value: parts_to_bytes(parts) for kind, parts in lesson.parts.items()}
    contents = contents | described | pictures | {PICTURE: jpeg(lesson.picture)}
    classifier.site.add(reference, contents, summaries, [each.id for each in replaced])
    return reference
