"""`references`: what a site has taught its classifier."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from steel_inventory.cli.options import AsJson, Author, LedgerPlace, Model, RigFile, actor, model_folder, tell
from steel_inventory.domain.files import new_file
from steel_inventory.services.references import reference_rows, share, site_of
from steel_inventory.services.tables import print_rows

references = App(name="references")


@references.command(name="list")
def list_references(
    item: str | None = None,
    /,
    *,
    taken_back_too: Annotated[bool, Parameter(name="--all", help="Also those that were taken back.")] = False,
    model: Model = None,
    rig: RigFile = None,
    as_json: AsJson = False,
) -> None:
    """List the references, of every item or of one."""
    print_rows(reference_rows(site_of(rig, model_folder(model)), item, taken_back_too), as_json)


@references.command
def show(reference: str, /, *, out: Path = Path(), model: Model = None, rig: RigFile = None) -> None:
    """Save a picture of what a reference taught, and print its name.

    Args:
        out: The folder for it.
    """
    picture = site_of(rig, model_folder(model)).picture(reference)
    path = new_file(out, f"reference_{reference}", ".jpg")
    path.write_bytes(picture)
    print(path)


@references.command
def take_back(reference: str, /, *, model: Model = None, rig: RigFile = None, by: Author = "") -> None:
    """Stop using a reference. Results that were stored earlier stay as they are."""
    site_of(rig, model_folder(model)).take_back(reference, actor(by).name)
    tell(f"Reference {reference} is no longer used.")


@references.command(name="share")
def share_references(*, model: Model = None, rig: RigFile = None, place: LedgerPlace = None) -> None:
    """Exchange references and approvals with the central ledger now. A running rig does so by itself."""
    exchanged = share(site_of(rig, model_folder(model)), rig, place)
    tell(f"Changes sent: {exchanged.sent}. Changes received: {exchanged.received}.")
