"""`teach`: add an item from a few captures."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from steel_inventory.cli.options import Model, model_folder, tell
from steel_inventory.imaging.photos import find_photos
from steel_inventory.perception.items import site_changes


def teach(
    item: str,
    captures: Annotated[Path, Parameter(help="A folder of NAME_color.* with NAME_depth.png.")],
    /,
    *,
    replace: Annotated[bool, Parameter(help="Forget what was taught of this item before.")] = False,
    model: Model = None,
) -> None:
    photos = find_photos([captures])
    folder = site_changes.teach(item, photos, model_folder(model), replace)
    tell(f"{item}: {len(photos)} captures taught to {folder}. Restart running nodes.")
