"""The output folder: its record of settings, and scenes that appear whole or not at all."""

import fcntl
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from steel_inventory.domain.errors import InputError
from steel_inventory.imaging.photos import RENDERS_MARK
from steel_inventory.learning.synthetic.scenes.rig_views import L515_COLOR
from steel_inventory.learning.synthetic.settings import Settings

RECORD = RENDERS_MARK
SCRATCH = ".synth-unfinished"
# Raise this when the same settings start to give other scenes, so that no folder mixes the two.
GENERATOR_VERSION = 1


class RenderFolder:
    def __init__(self, path: Path, settings: Settings) -> None:
        self.path = path
        self._settings = settings

    def scene(self, item: str, index: int) -> Path:
        return self.path / item / f"scene{index:05d}"

    def missing_scenes(self) -> list[tuple[str, int]]:
        """The items take turns, so that an unfinished folder is balanced."""
        indices = range(self._settings.scenes_per_item)
        wanted = ((item, index) for index in indices for item in self._settings.items)
        return [scene for scene in wanted if not self.scene(*scene).exists()]

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Refuses a folder that is someone else's, has other settings, or is being rendered into."""
        self.path.mkdir(parents=True, exist_ok=True)
        lock = os.open(self.path, os.O_RDONLY)
        try:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"another synth is rendering into {self.path}: wait for it to end") from None
            self._record = self._merged_record()
            yield
        finally:
            os.close(lock)

    def write_record(self) -> None:
        with self._scratch() as scratch:
            (scratch / RECORD).write_text(json.dumps(self._record, indent=2) + "\n")
            (scratch / RECORD).replace(self.path / RECORD)

    @contextmanager
    def new_scene(self, item: str, index: int) -> Iterator[Path]:
        with self._scratch() as scratch:
            yield scratch
            (self.path / item).mkdir(exist_ok=True)
            scratch.rename(self.scene(item, index))

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        """Named by process, since the Blender of a killed run may still be writing to its own."""
        root = self.path / SCRATCH
        shutil.rmtree(root, ignore_errors=True)
        scratch = root / f".{os.getpid()}"
        scratch.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
        finally:
            shutil.rmtree(root, ignore_errors=True)

    def _merged_record(self) -> dict[str, Any]:
        settings = self._settings
        fixed = {"generator": GENERATOR_VERSION, **settings.fixed()}
        cad = {file.name: file.fingerprint() for file in settings.cad}
        earlier = self._read_record() or {**fixed, "pairs": {}, "cad": {}}
        for name, value in fixed.items():
            if earlier.get(name) != value:
                raise InputError(
                    f"{self.path} was rendered with {name} {earlier.get(name)}, not {value}: "
                    f"use the settings in its {RECORD}, or another folder"
                )
        for name, fingerprint in cad.items():
            if (self.path / name).exists() and earlier["cad"].get(name, fingerprint) != fingerprint:
                raise InputError(
                    f"{self.path / name} came from another CAD file or unit: use another name or folder"
                )
        for item in settings.items:
            if item not in earlier["pairs"] and (self.path / item).exists():
                raise InputError(f"{self.path / item} was not made by synth: move it, or use another folder")
        pairs = {item: max(settings.pairs, earlier["pairs"].get(item, 0)) for item in settings.items}
        return {
            "source": "renders",
            **fixed,
            "pairs": {**earlier["pairs"], **pairs},
            "cad": {**earlier["cad"], **cad},
            "intrinsics": asdict(L515_COLOR.at_width(settings.width)),
        }

    def _read_record(self) -> dict[str, Any] | None:
        path = self.path / RECORD
        if not path.exists():
            if any(entry.name != SCRATCH for entry in self.path.iterdir()):
                raise InputError(
                    f"{self.path} holds files that synth did not make: use a new or empty folder"
                )
            return None
        try:
            record = json.loads(path.read_text())
        except ValueError:
            record = None
        if not isinstance(record, dict) or not all(
            isinstance(record.get(key), dict) for key in ("pairs", "cad")
        ):
            raise InputError(
                f"{path} is damaged or was not written by synth: restore it, or use another folder"
            )
        return record
