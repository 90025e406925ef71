"""Options that several commands take."""

import getpass
import math
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.roles import Actor

AsJson = Annotated[bool, Parameter(name="--json", help="Print one JSON object a line.", show_default=False)]
Model = Annotated[str | None, Parameter(name="--model", help="A model folder, or a shipped one's name.")]
MarkedOut = Annotated[Path | None, Parameter(name="--out", help="Save marked pictures in this folder.")]
RigFile = Annotated[Path | None, Parameter(name="--rig", help="Take limits, weights and models from it.")]
Author = Annotated[
    str, Parameter(name="--by", help="Who does this. Default: your login name.", show_default=False)
]
LedgerPlace = Annotated[
    str | None,
    Parameter(
        name="--ledger",
        env_var="STEEL_INVENTORY_LEDGER",
        help="A file or a postgresql:// URL. Default: ledger.db in your data folder.",
    ),
]
POSITIVE = Parameter(validator=validators.Number(gt=0, lt=math.inf))


def model_folder(name: str | None) -> Path | None:
    from steel_inventory.perception.model_folder import folder_or_shipped

    return None if name is None else folder_or_shipped(name, Path(name))


def actor(by: str) -> Actor:
    try:
        return Actor.at_the_command_line(by or getpass.getuser())
    except (KeyError, OSError) as error:
        raise InputError("this account has no name; give yours with --by") from error


def names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


def tell(message: str) -> None:
    """Messages go to standard error, so that standard output holds only results."""
    print(message, file=sys.stderr)
