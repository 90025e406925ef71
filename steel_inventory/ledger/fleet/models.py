"""Model folders in the ledger, their trials, and their releases. Nothing here is ever changed."""

import hashlib
import time
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection, func, select

from steel_inventory.domain.errors import InputError, NotFound
from steel_inventory.domain.fleet import ModelKind
from steel_inventory.ledger.storage.schema import fleet_tables as tables

_CHUNK_BYTES = 1_000_000  # a rig holds one at a time
_SHORTEST_HASH = 6
_CHUNKS = tables.model_chunks.c


@dataclass(frozen=True)
class Model:
    hash: str
    kind: ModelKind
    name: str
    author: str
    added_ns: int
    files: dict[str, str]


@dataclass(frozen=True)
class Release:
    model: str
    made_ns: int
    author: str
    note: str
    takes_back: bool


def add(
    connection: Connection,
    model_hash: str,
    kind: ModelKind,
    name: str,
    files: Mapping[str, bytes],
    author: str,
) -> Model:
    """A file that several models share is stored once."""
    digests = {file: hashlib.sha256(content).hexdigest() for file, content in files.items()}
    for file, content in files.items():
        if not chunk_count(connection, digests[file]):
            for number, start in enumerate(range(0, len(content), _CHUNK_BYTES)):
                row = {
                    "digest": digests[file],
                    "number": number,
                    "content": content[start : start + _CHUNK_BYTES],
                }
                connection.execute(tables.model_chunks.insert().values(row))
    model = Model(model_hash, kind, name, author, time.time_ns(), digests)
    connection.execute(tables.models.insert().values(asdict(model) | {"kind": kind.value}))
    return model


def every(connection: Connection) -> list[Model]:
    """The newest first."""
    rows = connection.execute(select(tables.models).order_by(tables.models.c.added_ns.desc())).mappings()
    return [Model(**{**row, "kind": ModelKind(row["kind"])}) for row in rows]


def one(connection: Connection, hash_or_start: str) -> Model:
    found = [each for each in every(connection) if each.hash.startswith(hash_or_start)]
    if not found or len(hash_or_start) < _SHORTEST_HASH:
        raise NotFound(f"the ledger has no model {hash_or_start}")
    if len(found) > 1:
        raise InputError(f"several models start with {hash_or_start}")
    return found[0]


def chunk_count(connection: Connection, digest: str) -> int:
    return connection.scalar(select(func.count()).where(_CHUNKS.digest == digest)) or 0


def chunk(connection: Connection, digest: str, number: int) -> bytes:
    query = select(_CHUNKS.content).where(_CHUNKS.digest == digest, _CHUNKS.number == number)
    return bytes(connection.scalars(query).one())


def add_trial(connection: Connection, model: Model, author: str, content: Any) -> None:
    row = {"model": model.hash, "made_ns": time.time_ns(), "author": author, "content": content}
    connection.execute(tables.model_trials.insert().values(row))


def trials(connection: Connection) -> Iterator[tuple[str, int, str, Any]]:
    """The model's hash, the moment, the author and the result of each, the oldest first."""
    yield from connection.execute(select(tables.model_trials).order_by(tables.model_trials.c.made_ns))


def add_release(connection: Connection, model: Model, author: str, note: str, takes_back: bool) -> None:
    """It comes after all earlier ones, even from a computer whose clock is behind."""
    last_ns = connection.scalar(select(func.max(tables.model_releases.c.made_ns))) or 0
    release = Release(model.hash, max(time.time_ns(), last_ns + 1), author, note, takes_back)
    connection.execute(tables.model_releases.insert().values(asdict(release)))


def releases(connection: Connection) -> list[Release]:
    """The oldest first."""
    query = select(tables.model_releases).order_by(tables.model_releases.c.made_ns)
    return [Release(**row) for row in connection.execute(query).mappings()]


def standing(connection: Connection) -> list[Model]:
    """Those that were released and not taken back, in the order of their releases."""
    hashes: list[str] = []
    for release in releases(connection):
        hashes = [each for each in hashes if each != release.model] + [release.model] * (
            not release.takes_back
        )
    by_hash = {model.hash: model for model in every(connection)} if hashes else {}
    return [by_hash[each] for each in hashes]


def released(connection: Connection) -> dict[ModelKind, Model]:
    """What the rigs are to use. Taking a model back brings back the one before it."""
    return {model.kind: model for model in standing(connection)}
