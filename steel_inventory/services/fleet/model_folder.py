"""The folder through which a rig's node and its model nodes agree on models, across restarts.

HASH/         a released model
wanted.json   the hashes for each kind. The rig's node writes it, and only between inspections.
KIND.json     what the node that runs this kind has in use, and what it refused
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from steel_inventory.domain.files import write_whole
from steel_inventory.domain.fleet import ModelInUse, ModelKind
from steel_inventory.domain.record_json import from_json, to_json
from steel_inventory.rigs.setup.file import PRACTICE_LEDGER, Rig

Wanted = dict[ModelKind, list[str]]  # the released hash, and one to fall back on


class RigModelFolder:
    def __init__(self, path: Path) -> None:
        self.path, self._wanted = path, path / "wanted.json"

    @staticmethod
    def of(rig: Rig, sim_time: bool = False) -> "RigModelFolder":
        """What is released for practice never counts real stock."""
        is_practice = rig.ledger_file(sim_time).name == PRACTICE_LEDGER
        return RigModelFolder(rig.own_folder / ("practice_models" if is_practice else "models"))

    def version(self) -> tuple[int, ...]:
        """Differs after each `want`."""
        try:
            status = self._wanted.stat()
        except OSError:
            return ()
        return status.st_ino, status.st_mtime_ns

    def wanted(self) -> Wanted:
        return {ModelKind(kind): hashes for kind, hashes in (_read(self._wanted) or {}).items()}

    def want(self, hashes: Wanted) -> None:
        self._write(self._wanted, hashes)

    def in_use(self, kind: ModelKind) -> ModelInUse:
        return from_json(ModelInUse, _read(self.path / f"{kind}.json") or {"kind": kind})

    def say_in_use(self, model: ModelInUse) -> None:
        with suppress(OSError):  # a full disk must not stop the counting
            if model != self.in_use(model.kind):
                self._write(self.path / f"{model.kind}.json", to_json(model))

    def lessons_problem(self) -> str:
        return str(_read(self.path / "lessons.json") or "")

    def say_lessons_problem(self, problem: str) -> None:
        with suppress(OSError):
            if problem != self.lessons_problem():
                self._write(self.path / "lessons.json", problem)

    def _write(self, file: Path, content: Any) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        write_whole(file, json.dumps(content).encode())


def _read(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError):
        return None
