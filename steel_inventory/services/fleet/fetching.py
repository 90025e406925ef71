"""Released models on their way from the ledger to a rig's folder."""

import hashlib
import os
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.files import sync_folder
from steel_inventory.domain.fleet import ModelKind
from steel_inventory.ledger.fleet import models
from steel_inventory.ledger.fleet.models import Model
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services.fleet.model_folder import RigModelFolder, Wanted

_TRY_A_DAMAGED_ONE_AFTER_SEC = 600.0
_BLOCK_BYTES = 1_000_000


class DamagedModel(InputError):
    pass


def fetch(ledger: Ledger, model: Model, folder: Path) -> None:
    """Files that are there and sound are kept, so a fetch that was cut off goes on where it stopped."""
    for name in (model.hash, *model.files):
        if not is_plain_name(name):
            raise DamagedModel(f"{name!r} cannot be the name of a model's folder or file")
    folder.mkdir(parents=True, exist_ok=True)
    for name, digest in model.files.items():
        if _digest_of(folder / name) == digest:
            continue
        partial = folder / f".{name}.partial"
        try:
            with partial.open("wb") as file:
                file.writelines(_chunks(ledger, digest))
                file.flush()
                os.fsync(file.fileno())
            if _digest_of(partial) != digest:
                raise DamagedModel(f"{name} is damaged in the ledger: its SHA-256 is not the released one")
            partial.replace(folder / name)
        finally:
            partial.unlink(missing_ok=True)
    sync_folder(folder)


def is_plain_name(name: str) -> bool:
    return name == Path(name).name and name.isprintable() and name[:1] not in ("", ".")


class ModelFetcher:
    """`between_inspections` calls what it is given now, or else when the present inspection ends."""

    def __init__(
        self, folder: RigModelFolder, between_inspections: Callable[[Callable[[], None]], None]
    ) -> None:
        self._folder, self._between_inspections = folder, between_inspections
        self._checked: set[str] = set()
        self._damaged_until: dict[str, float] = {}
        self._handed_over: Wanted | None = None
        self.refused: dict[ModelKind, tuple[str, str]] = {}  # the hash, and why

    def once(self, ledger: Ledger) -> None:
        with ledger.reading() as connection:
            standing = models.standing(connection)
        released, before = {model.kind: model for model in standing}, self._folder.wanted()
        hashes = {model.hash for model in released.values()}
        self.refused = {kind: why for kind, why in self.refused.items() if why[0] in hashes}
        wanted = {}
        for kind, model in released.items():
            wanted[kind] = [model.hash] if self._has(ledger, model) else []
            # The old model stays in place of a bad one, unless it has been taken back itself.
            in_use = self._folder.in_use(kind)
            fallbacks = [in_use.hash] if in_use.hash else before.get(kind, [])
            wanted[kind] += (each.hash for each in standing if each.hash in fallbacks and each != model)
        # Also once after a start: a node then tries again what it has refused.
        is_news = wanted != before or bool(wanted and self._handed_over != wanted)
        self._between_inspections(lambda: self._hand_over(wanted) if is_news else None)
        self._remove_all_but(hashes.union(*self._folder.wanted().values()))

    def _has(self, ledger: Ledger, model: Model) -> bool:
        if model.hash in self._checked or time.monotonic() < self._damaged_until.get(model.hash, 0):
            return model.hash in self._checked
        try:
            fetch(ledger, model, self._folder.path / model.hash)
        except DamagedModel as error:
            self._damaged_until[model.hash] = time.monotonic() + _TRY_A_DAMAGED_ONE_AFTER_SEC
            self.refused[model.kind] = model.hash, str(error)
            return False
        self._checked.add(model.hash)
        self.refused.pop(model.kind, None)
        return True

    def _hand_over(self, wanted: Wanted) -> None:
        self._folder.want(wanted)
        self._handed_over = wanted

    def _remove_all_but(self, needed: set[str]) -> None:
        for folder in [
            each for each in self._folder.path.glob("*") if each.is_dir() and each.name not in needed
        ]:
            if folder.name not in (self._folder.in_use(kind).hash for kind in ModelKind):
                self._checked.discard(folder.name)
                shutil.rmtree(folder)


def _chunks(ledger: Ledger, digest: str) -> Iterator[bytes]:
    """Each in a transaction of its own, as the network may be slow."""
    with ledger.reading() as connection:
        count = models.chunk_count(connection, digest)
    for number in range(count):
        with ledger.reading() as connection:
            content = models.chunk(connection, digest, number)
        yield content


def _digest_of(path: Path) -> str | None:
    if not path.is_file():
        return None
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            digest.update(block)
    return digest.hexdigest()
