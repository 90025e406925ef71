"""A model is a folder of files and a card that lists each with its SHA-256."""

import hashlib
import json
from pathlib import Path
from typing import ClassVar, TypeVar

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.files import write_whole
from steel_inventory.domain.validation import StrictModel, validated

SHIPPED_MODELS = Path(__file__).parents[1] / "models"
CARD_NAME = "card.json"
FORMAT = 1


class Card(StrictModel):
    NEWEST_FORMAT: ClassVar[int] = FORMAT  # of this kind of model

    kind: str
    format: int = FORMAT
    files: dict[str, str]

    @property
    def model_hash(self) -> str:
        """Covers the weights and every threshold, so that it identifies what made a result."""
        stored = self.model_dump(mode="json", exclude_defaults=True)
        return sha256(json.dumps(stored, sort_keys=True).encode())[:16]


CardType = TypeVar("CardType", bound=Card)


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def folder_or_shipped(name: str | Path, folder: Path) -> Path:
    """`folder` is where the name leads. A bare name that leads nowhere stands for a shipped model."""
    shipped = SHIPPED_MODELS / name
    is_shipped = not folder.exists() and shipped.parent == SHIPPED_MODELS and shipped.is_dir()
    return shipped if is_shipped else folder


def read_model(folder: Path, card_type: type[CardType]) -> tuple[CardType, dict[str, bytes]]:
    """The card and the content of each file, after checking that all are there and belong together."""
    card_path = folder / CARD_NAME
    try:
        values = json.loads(_read(card_path))
        kind, stored_format = values["kind"], int(values["format"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{card_path}: cut off, or not a model card ({error})") from error
    expected_kind = card_type.model_fields["kind"].default
    if kind != expected_kind:
        raise InputError(f"{card_path}: this is a {kind} model, where a {expected_kind} is needed")
    if stored_format > card_type.NEWEST_FORMAT:
        raise InputError(f"{card_path}: format {stored_format} needs a newer steel_inventory")
    card = validated(card_type, values, card_path)
    return card, checked_files(folder, card.files)


def checked_files(folder: Path, digests: dict[str, str]) -> dict[str, bytes]:
    return {name: _checked(folder, name, digest) for name, digest in digests.items()}


def write_model(folder: Path, card: CardType, files: dict[str, bytes]) -> CardType:
    """Write `files` and a card that lists them. A kill at any moment leaves the old model or the new one.

    New files wait under their digest until the card names them, and only then take their own names.
    """
    card = card.model_copy(update={"files": {name: sha256(content) for name, content in files.items()}})
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        write_whole(_waiting(folder, card.files[name]), content)
    write_whole(folder / CARD_NAME, f"{card.model_dump_json(indent=2)}\n".encode())
    for name, digest in card.files.items():
        _waiting(folder, digest).replace(folder / name)
    return card


def _waiting(folder: Path, digest: str) -> Path:
    return folder / f".{digest}"


def _checked(folder: Path, name: str, digest: str) -> bytes:
    waiting = _waiting(folder, digest)
    content = _read(waiting if waiting.exists() else folder / name)
    if sha256(content) != digest:
        raise InputError(f"{folder / name}: cut off, or from another model (it differs from {CARD_NAME})")
    return content


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; the model folder is incomplete") from error
