"""A site's own references and approvals: one SQLite file, which lies over whatever networks are in use.

It keeps each reference's pictures as well as their descriptions, so that new networks can describe them anew.
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path
from time import time_ns
from typing import Any

from platformdirs import user_data_path

from steel_inventory.domain.errors import InputError
from steel_inventory.perception.model_folder import SHIPPED_MODELS
from steel_inventory.perception.pieces.reference import PieceReference

SITE_FILE = "site.db"
FORMAT = 2
PICTURE, PIECES = "picture", "pieces"  # names of a reference's contents
_LATEST_COUNTS = 8
_TABLES = (
    """reference (id TEXT PRIMARY KEY, item TEXT, pieces INTEGER, source TEXT, author TEXT, added_ns INTEGER,
        simulated INTEGER, is_sweep INTEGER, confirmed INTEGER, agrees_with TEXT,
        taken_back_ns INTEGER, taken_back_by TEXT)""",
    "content (reference TEXT, name TEXT, bytes BLOB, PRIMARY KEY (reference, name))",
    "summary (reference TEXT, kind TEXT, described_by TEXT, bytes BLOB, PRIMARY KEY (reference, kind))",
    "approval (item TEXT, networks TEXT, measured TEXT, made_ns INTEGER, PRIMARY KEY (item, networks))",
)


@dataclass(frozen=True)
class Reference:
    """One lesson: a sweep, or a set of pairs."""

    id: str
    item: str
    pieces: int | None  # if it teaches counting too
    source: str
    by: str
    added_ns: int
    simulated: bool
    is_sweep: bool
    confirmed: bool  # it comes from a person's count in a stock-take, where a slip is easily made
    agrees_with: tuple[str, ...] = ()  # the item's earlier sweeps that it looks like
    taken_back_ns: int | None = None
    taken_back_by: str | None = None


@dataclass(frozen=True)
class Summary:
    """Enough of a reference's parts of one kind to tell whether they are worth reading."""

    reference: str
    kind: str
    described_by: str
    content: bytes


@dataclass(frozen=True)
class Approval:
    item: str
    networks: str
    measured: str  # empty if it was withdrawn
    made_ns: int


def site_folder(model: Path | None = None, site: Path | None = None) -> Path:
    """Unless another is named, a model folder holds its own references."""
    return site or model or user_data_path("steel_inventory") / "classifier"


def doubted(references: Sequence[Reference]) -> set[str]:
    """The confirmed sweeps that look like no other sweep of their item: a person may have slipped."""
    sweeps: dict[tuple[str, bool], list[Reference]] = {}
    for reference in references:
        if reference.is_sweep and reference.taken_back_ns is None:
            sweeps.setdefault((reference.item, reference.simulated), []).append(reference)
    doubts = set()
    for same in sweeps.values():
        ids = {reference.id for reference in same}
        sound = {reference.id for reference in same if not reference.confirmed}
        for reference in same:
            if agreeing := ids.intersection(reference.agrees_with):
                sound |= {reference.id, *agreeing}
        doubts |= ids - (sound or {same[0].id})
    return doubts


class Site:
    def __init__(self, folder: Path) -> None:
        self.folder, self.file = folder, folder / SITE_FILE

    def version(self) -> tuple[int, ...]:
        """Differs after every change."""
        try:
            status = self.file.stat()
        except FileNotFoundError:
            return ()
        return status.st_ino, status.st_size, status.st_mtime_ns

    def references(
        self, item: str | None = None, source: str | None = None, taken_back_too: bool = False
    ) -> list[Reference]:
        """The oldest first."""
        rows = self._rows(
            "SELECT * FROM reference WHERE (:item IS NULL OR item = :item)"
            " AND (:source IS NULL OR source = :source) AND (:all OR taken_back_ns IS NULL)"
            " ORDER BY added_ns, id",  # the same at every rig, in whatever order they arrived
            {"item": item, "source": source, "all": taken_back_too},
        )
        return [
            Reference(*row[:6], *map(bool, row[6:9]), tuple(json.loads(row[9])), *row[10:])  # type: ignore[call-arg]
            for row in rows
        ]

    def counted(self, item: str, simulated: bool) -> list[Reference]:
        """Those that count an item, the oldest first. Renders never count a real load."""
        references = self.references(item)
        held_back = doubted(references)
        usable = [each for each in references if each.pieces and each.id not in held_back]
        alike = [each for each in usable if each.simulated == simulated]
        usable = alike or (usable if simulated else [])
        latest = [each for each in usable if each.confirmed][-_LATEST_COUNTS:]
        return [each for each in usable if not each.confirmed or each in latest]

    def piece_references(self, item: str, simulated: bool) -> tuple[PieceReference, ...]:
        """For the counter of pieces, in the order of `counted`."""
        contents = (self.content(each.id, PIECES) for each in self.counted(item, simulated))
        return tuple(PieceReference.from_bytes(content) for content in contents if content)

    def picture(self, reference: str) -> bytes:
        """A JPEG of what it taught."""
        if (content := self.content(reference, PICTURE)) is None:
            raise InputError(f"{self.folder} has no reference {reference}")
        return content

    def content(self, reference: str, name: str) -> bytes | None:
        rows = self._rows("SELECT bytes FROM content WHERE reference = ? AND name = ?", (reference, name))
        return bytes(rows[0][0]) if rows else None

    def summaries(self) -> list[Summary]:
        query = "SELECT summary.* FROM summary JOIN reference ON id = reference WHERE taken_back_ns IS NULL"
        return [Summary(*row) for row in self._rows(query)]

    def stored(self, reference: str) -> tuple[dict[str, bytes], list[Summary]]:
        """All that `add` needs to give a reference to another site."""
        contents = self._rows("SELECT name, bytes FROM content WHERE reference = ?", (reference,))
        summaries = self._rows("SELECT * FROM summary WHERE reference = ?", (reference,))
        return dict(contents), [Summary(*row) for row in summaries]

    def every_approval(self) -> list[Approval]:
        return [Approval(*row) for row in self._rows("SELECT * FROM approval")]

    def approvals(self, networks: str) -> dict[str, str]:
        """An approval holds only for the networks that it measured. An empty text withdraws one."""
        return dict(self._rows("SELECT item, measured FROM approval WHERE networks = ?", (networks,)))

    def add(
        self,
        reference: Reference,
        contents: Mapping[str, bytes],
        summaries: Sequence[Summary],
        in_place_of: Sequence[str] = (),
    ) -> None:
        """A lesson that a rig learns itself may arrive from another meanwhile. The first copy stays."""
        values = vars(reference) | {"agrees_with": json.dumps(reference.agrees_with)}
        with self._connection(writing=True) as connection:
            if connection.execute("SELECT 1 FROM reference WHERE id = ?", (reference.id,)).fetchone():
                return
            for old in in_place_of:
                _take_back(connection, old, reference.by)
            connection.execute(
                f"INSERT INTO reference VALUES ({', '.join('?' * len(values))})", [*values.values()]
            )
            _store(connection, reference.id, contents, summaries)

    def update(self, reference: str, contents: Mapping[str, bytes], summaries: Sequence[Summary]) -> None:
        with self._connection(writing=True) as connection:
            _store(connection, reference, contents, summaries)

    def take_back(self, reference: str, by: str) -> None:
        """It stays in the file, so that old results can still be explained."""
        if reference not in {each.id for each in self.references()}:
            raise InputError(f"{self.folder} has no reference {reference} in use")
        with self._connection(writing=True) as connection:
            _take_back(connection, reference, by)

    def approve(self, measured: Mapping[str, str], networks: str) -> None:
        self.keep_approvals([Approval(item, networks, text, time_ns()) for item, text in measured.items()])

    def keep_approvals(self, approvals: Sequence[Approval]) -> None:
        with self._connection(writing=True) as connection:
            rows = map(astuple, approvals)
            connection.executemany("INSERT OR REPLACE INTO approval VALUES (?, ?, ?, ?)", rows)

    def require_writable(self) -> None:
        if SHIPPED_MODELS.resolve() in self.folder.resolve().parents:
            raise InputError(f"{self.folder}: the shipped model is never changed; leave out --model")

    def _rows(self, query: str, values: Sequence[object] | Mapping[str, object] = ()) -> list[Any]:
        if not self.file.exists():
            return []
        with self._connection(writing=False) as connection:
            return connection.execute(query, values).fetchall() if _format(connection) else []

    @contextmanager
    def _connection(self, writing: bool) -> Iterator[sqlite3.Connection]:
        if writing:
            self.require_writable()
            self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.file, timeout=30)) as connection, connection:
                connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                if _format(connection) > FORMAT:
                    raise InputError(
                        f"{self.file}: format {_format(connection)} needs a newer steel_inventory"
                    )
                if writing and not _format(connection):
                    for table in _TABLES:
                        connection.execute(f"CREATE TABLE {table}")
                    connection.execute(f"PRAGMA user_version = {FORMAT}")
                yield connection
        except sqlite3.Error as error:
            raise InputError(f"{self.file}: {error}") from error


def _format(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _store(
    connection: sqlite3.Connection,
    reference: str,
    contents: Mapping[str, bytes],
    summaries: Sequence[Summary],
) -> None:
    rows = [(reference, name, content) for name, content in contents.items()]
    connection.executemany("INSERT OR REPLACE INTO content VALUES (?, ?, ?)", rows)
    connection.executemany("INSERT OR REPLACE INTO summary VALUES (?, ?, ?, ?)", map(astuple, summaries))


def _take_back(connection: sqlite3.Connection, reference: str, by: str) -> None:
    change = (
        "UPDATE reference SET taken_back_ns = ?, taken_back_by = ? WHERE id = ? AND taken_back_ns IS NULL"
    )
    connection.execute(change, (time_ns(), by, reference))
