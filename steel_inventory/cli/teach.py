"""`teach`: add an item from one sweep, or from a few captures."""

from pathlib import Path

from steel_inventory.cli.options import Author, Model, RigFile, actor, model_folder, tell
from steel_inventory.domain.classification import EMPTY
from steel_inventory.domain.errors import InputError
from steel_inventory.imaging.photos import find_photos
from steel_inventory.imaging.sweep_folder import INDEX_NAME, read_sweep
from steel_inventory.perception.items.parts import Kind
from steel_inventory.perception.items.teaching import teach_pairs, teach_sweep
from steel_inventory.rigs.setup.file import read_rig


def teach(
    item: str,
    captures: Path,
    /,
    *,
    pieces: int | None = None,
    replace: bool = False,
    model: Model = None,
    rig: RigFile = None,
    by: Author = "",
) -> None:
    """Teach an item from one sweep, or from about ten pairs.

    Args:
        captures: A sweep folder, or a folder of NAME_color.* with NAME_depth.png.
        pieces: How many pieces the sweep holds. With it, the item's counting is taught too.
        replace: Take back what was taught of this item before.
    """
    is_sweep = captures.name == INDEX_NAME or (captures / INDEX_NAME).exists()
    if pieces is not None and not is_sweep:
        raise InputError(f"{captures}: --pieces needs a sweep folder, which has a {INDEX_NAME}")
    classifier, author = read_rig(rig).own_classifier.load(model_folder(model)), actor(by).name
    if is_sweep:
        sweep, source = read_sweep(captures), str(captures.resolve())
        reference = teach_sweep(classifier, item, sweep, pieces, source=source, by=author, replace=replace)
        what = f"a sweep of {reference.pieces} pieces" if reference.pieces else "a sweep"
    else:
        photos = find_photos([captures])
        reference = teach_pairs(classifier, item, photos, author, replace)
        what = f"{len(photos)} captures"
    tell(f"{item}: {what} taught to {classifier.site.folder}, as reference {reference.id}.")
    if item != EMPTY and not is_sweep and not classifier.catalogue.has(reference, Kind.CUTOUT):
        tell("Depth shows nothing that stands out from the background, so it can only be named for review.")
    tell(f"See what was learned with `steel-inventory references show {reference.id}`.")
