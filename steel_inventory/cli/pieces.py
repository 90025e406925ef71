"""`pieces`: the pieces in sweep folders."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from steel_inventory.cli.batch import Row, for_each, with_reasons
from steel_inventory.cli.options import AsJson, MarkedOut, Model, model_folder
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.record_json import to_json
from steel_inventory.imaging.encoding import save_marked
from steel_inventory.imaging.separation import load_in
from steel_inventory.imaging.sweep_folder import read_sweep
from steel_inventory.perception.pieces.counter import PieceCounter
from steel_inventory.perception.pieces.drawing import draw_pieces
from steel_inventory.perception.pieces.reference import PieceReference, make_reference


def pieces(
    *sweeps: Annotated[str, Parameter(required=True)],
    like: list[str],
    out: MarkedOut = None,
    model: Model = None,
    as_json: AsJson = False,
) -> int:
    """Count the pieces in sweep folders.

    Args:
        sweeps: Folders that each hold a sweep.json.
        like: SWEEP=N, a sweep of the same item that holds N pieces. Give it once for each such sweep.
    """
    references = [_reference(text) for text in like]
    counter = PieceCounter.load(model_folder(model))

    def count_one(folder: str) -> Row:
        load = load_in(read_sweep(Path(folder)))
        result = counter.count(load, references)
        row: Row = to_json(result)
        if out:
            picture = draw_pieces(load.surface.color, load.surface.grid, result)
            row["marked"] = str(save_marked(out, Path(folder).resolve().name, picture))
        return row

    return for_each(sweeps, count_one, _describe, as_json, "sweep")


def _reference(text: str) -> PieceReference:
    folder, _, number = text.rpartition("=")
    if not (folder and number.isdecimal() and len(number) < 10):
        raise InputError(f"--like {text}: give a sweep folder and its number of pieces, as in --like five=5")
    load = load_in(read_sweep(Path(folder)))
    try:
        return make_reference(load, int(number))
    except InputError as error:
        raise InputError(f"--like {text}: {error}") from error


def _describe(row: Row) -> str:
    spread = "" if row["low"] == row["high"] else f" ({row['low']} to {row['high']})"
    return with_reasons(f"{row['count']}{spread}, {row['status']}", row["reasons"])
