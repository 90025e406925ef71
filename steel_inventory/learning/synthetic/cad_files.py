"""`--cad NAME=FILE[:UNIT]`, and the unit of a file that does not record one."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from steel_inventory.domain.errors import InputError

UNITS = {"mm": 0.001, "cm": 0.01, "m": 1.0, "in": 0.0254}
SUFFIXES = (".stl", ".obj", ".gltf", ".glb")
SMALLEST_M, LARGEST_M = 0.03, 2.0


@dataclass(frozen=True)
class CadFile:
    name: str
    path: Path
    unit: str | None = None

    @classmethod
    def parse(cls, text: str) -> "CadFile":
        name, _, location = text.partition("=")
        if not location or not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", name):
            raise InputError(f"--cad {text}: write NAME=FILE, with only letters, digits, _ and - in NAME")
        file, _, unit = location.rpartition(":")
        cad = (
            cls(name, Path(file).expanduser(), unit)
            if unit in UNITS
            else cls(name, Path(location).expanduser())
        )
        if cad.path.suffix.lower() not in SUFFIXES:
            raise InputError(
                f"--cad {text}: give a file ending in {', '.join(SUFFIXES)}, "
                f"and after it, if needed, one of :{', :'.join(UNITS)}"
            )
        if not cad.path.is_file():
            raise InputError(f"--cad {text}: there is no file {cad.path}")
        return cad

    def fingerprint(self) -> str:
        return f"{hashlib.sha256(self.path.read_bytes()).hexdigest()}:{self.unit or 'auto'}"


def metres_per_unit(path: Path, longest_side: float, unit: str | None) -> float:
    """The allowed sizes span less than a factor of 1,000, so metres and millimetres never both fit."""
    usual = ["m"] if path.suffix.lower() in (".gltf", ".glb") else ["mm", "m"]
    units = [unit] if unit else usual
    for name in units:
        if SMALLEST_M <= longest_side * UNITS[name] <= LARGEST_M:
            return UNITS[name]
    raise InputError(
        f"{path} is {longest_side:g} {' or '.join(units)} long, but an item must measure {SMALLEST_M:g} to "
        f"{LARGEST_M:g} m: give its unit as FILE:UNIT, one of {', '.join(UNITS)}"
    )
