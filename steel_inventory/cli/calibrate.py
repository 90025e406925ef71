"""`calibrate`: the cameras' mounts, from a sweep over a printed board."""

from pathlib import Path

from steel_inventory.cli.options import AsJson, tell
from steel_inventory.domain.errors import InputError
from steel_inventory.imaging.sweep_folder import read_sweep
from steel_inventory.perception.calibration.board import board_pdf
from steel_inventory.rigs.setup.file import read_rig
from steel_inventory.services import calibration
from steel_inventory.services.tables import print_rows


def calibrate(
    rig_file: Path | None = None,
    sweep: Path | None = None,
    /,
    *,
    board: Path | None = None,
    write: bool = False,
    as_json: AsJson = False,
) -> None:
    """Find the cameras' mounts from a sweep over a printed board.

    Args:
        rig_file: With a location, and a rough mount for each camera.
        sweep: The sweep's folder, as `stock show RECORD --out` saves it.
        board: Only save the board to print, as this PDF file.
        write: Put the mounts into the rig file, and keep a copy of it as it was.
    """
    if board is not None and rig_file is None:
        if board.suffix.lower() != ".pdf" or board.exists():
            raise InputError(f"{board}: name a .pdf file that does not exist yet")
        board.write_bytes(board_pdf())
        tell(f"Print {board} on matt A3 paper, and fix it to something flat.")
        return
    if rig_file is None or sweep is None or board is not None:
        raise InputError("give either a rig file and a sweep folder, or --board FILE.pdf")

    found = calibration.calibrate(read_rig(rig_file), read_sweep(sweep))
    rows = [
        {name: value for name, value in vars(each).items() if name != "mount"}
        | {"xyz_m": each.mount.xyz_m, "rpy_rad": each.mount.rpy_rad}
        for each in found
    ]
    if not as_json:
        rows = [row | {key: str(list(row[key])) for key in ("xyz_m", "rpy_rad")} for row in rows]
    print_rows(rows, as_json)
    for each in found:
        if not each.views:
            tell(f"{each.camera} did not see the board, and keeps its mount.")
    if write:
        copy = calibration.write_mounts(rig_file, found)
        tell(f"{rig_file} has the new mounts, and {copy.name} the old. Restart the rig's nodes.")
    else:
        tell("Nothing was changed. Add --write to put these mounts into the rig file.")
