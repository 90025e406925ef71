"""The files that hold a ROS 2 bag's messages.

They say all that is needed themselves. metadata.yaml is written last, so it is often missing or incomplete.
"""

import re
import shutil
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import NamedTuple, Protocol

import zstandard
from mcap.reader import SeekingReader
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from steel_inventory.devices.mcap_scan import MAGIC, whole_messages
from steel_inventory.domain.errors import InputError

_STORAGE_FILE = re.compile(r".+\.(mcap|db3)(\.zstd?)?", re.IGNORECASE)


class Topic(NamedTuple):
    name: str
    type: str
    messages: int


class StorageFile(Protocol):
    topics: list[Topic]
    is_cut: bool

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, bytes]]: ...


def storage_paths(bag: Path) -> list[Path]:
    """A folder's files in the order of their numbers, or the one file that is given."""
    paths = [
        path for path in (bag.iterdir() if bag.is_dir() else [bag]) if _STORAGE_FILE.fullmatch(path.name)
    ]
    # While it compresses a file, the recorder has both forms.
    unpacked = {path.name for path in paths}
    paths = [path for path in paths if path.stem not in unpacked and not path.name.startswith("._")]
    if not paths:
        raise InputError(f"{bag}: not a ROS 2 bag; give a .mcap or .db3 file, or the folder that holds it")
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda number: number[0].zfill(20), path.name))


def missing_files(bag: Path, present: list[Path]) -> list[str]:
    """Those that metadata.yaml lists, where it can be read."""
    with suppress(OSError, YAMLError, KeyError, TypeError):
        listed = YAML(typ="safe").load(bag / "metadata.yaml")["rosbag2_bagfile_information"][
            "relative_file_paths"
        ]
        if len(listed) > len(present):  # with as many as it lists, they were only renamed
            return [name for name in listed if not (bag / Path(name).name).exists()]
    return []


def open_storage(path: Path, cleanup: ExitStack) -> StorageFile:
    if path.suffix.lower().startswith(".zst"):
        unpacked = Path(cleanup.enter_context(tempfile.TemporaryDirectory())) / path.stem
        with zstandard.open(path, "rb") as source, unpacked.open("wb") as target:
            shutil.copyfileobj(source, target)
        path = unpacked
    return _McapFile(path) if path.suffix.lower() == ".mcap" else _SqliteFile(path, cleanup)


class _McapFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            file.seek(max(len(MAGIC), path.stat().st_size - len(MAGIC)))
            self.is_cut = file.read() != MAGIC
            file.seek(0)
            summary = None if self.is_cut else SeekingReader(file).get_summary()
        self._is_indexed = False
        if summary and summary.statistics and summary.chunk_indexes and summary.channels:
            self._is_indexed, counts = True, summary.statistics.channel_message_counts
            types = {number: schema.name for number, schema in summary.schemas.items()}
            self.topics = [
                Topic(channel.topic, types.get(channel.schema_id, ""), counts.get(number, 0))
                for number, channel in summary.channels.items()
            ]
        else:
            counted = Counter((topic, kind) for topic, kind, _ in whole_messages(path))
            self.topics = [Topic(topic, kind, count) for (topic, kind), count in counted.items()]

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, bytes]]:
        if not self._is_indexed:
            yield from ((topic, data) for topic, _, data in whole_messages(self._path) if topic in topics)
            return
        with self._path.open("rb") as file:
            for _, channel, message in SeekingReader(file, validate_crcs=True).iter_messages(list(topics)):
                yield channel.topic, message.data


class _SqliteFile:
    is_cut = False  # SQLite refuses a file that is

    def __init__(self, path: Path, cleanup: ExitStack) -> None:
        # After a crash the newest messages lie in a log beside the file. Without one, write nothing.
        mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
        database = sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True, check_same_thread=False)
        self._database = cleanup.enter_context(closing(database))
        counts = dict(database.execute("SELECT topic_id, count(*) FROM messages GROUP BY topic_id"))
        listed = database.execute("SELECT id, name, type FROM topics").fetchall()
        self._names = {number: name for number, name, _ in listed}
        self.topics = [Topic(name, kind, counts.get(number, 0)) for number, name, kind in listed]

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, bytes]]:
        numbers = [number for number, name in self._names.items() if name in topics]
        places = ",".join("?" * len(numbers))
        query = f"SELECT topic_id, data FROM messages WHERE topic_id IN ({places}) ORDER BY timestamp"
        for number, data in self._database.execute(query, numbers):
            yield self._names[number], data
