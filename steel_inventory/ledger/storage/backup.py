"""A backup is a SQLite ledger, whichever database it came from, with records and pictures of one moment."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, func, select

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.files import sync_folder
from steel_inventory.ledger.storage import schema
from steel_inventory.ledger.storage.database import Ledger, set_setting, setting
from steel_inventory.ledger.storage.schema import (
    account_tables,
    book_tables,
    fleet_tables,
    record_tables,
    stock_take_tables,
    work_tables,
)

_HOLDS_WORK = (
    record_tables.records,
    book_tables.books,
    book_tables.catalogues,
    book_tables.locations,
    stock_take_tables.stock_takes,
    account_tables.users,
    account_tables.tokens,
    record_tables.started,
    fleet_tables.models,
)
# A backup replaces these. Running rigs fill them within seconds of finding a new ledger, and do so again.
_REPLACED = (
    record_tables.settings,
    fleet_tables.rig_reports,
    fleet_tables.lesson_files,
    fleet_tables.lessons,
    fleet_tables.approvals,
)
# Their marks mean nothing in another database, which works them out anew.
_OF_ONE_DATABASE = (record_tables.touched_locations, work_tables.work_lists, work_tables.work_places)
_HAS_LARGE_ROWS = (
    record_tables.pictures,
    stock_take_tables.sign_offs,
    fleet_tables.model_chunks,
    fleet_tables.lesson_files,
)


def back_up(ledger: Ledger, file: Path) -> int:
    if file.exists():
        raise InputError(f"{file} exists; a backup replaces nothing")
    if not file.parent.is_dir():
        raise InputError(f"{file.parent} is not a folder")
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".backup") as folder:
        with closing(Ledger(Path(folder) / "partial")) as partial:
            records = _copy(ledger, partial)
        (Path(folder) / "partial").rename(file)
    sync_folder(file.parent)
    return records


def restore(file: Path, ledger: Ledger) -> int:
    with _in_this_format(file) as backup:
        with backup.reading() as connection:
            if is_empty(connection):
                raise InputError(f"{file} holds nothing to restore")
        return _copy(backup, ledger)


def is_empty(connection: Connection) -> bool:
    return not any(connection.execute(select(table).limit(1)).first() for table in _HOLDS_WORK)


@contextmanager
def _in_this_format(file: Path) -> Iterator[Ledger]:
    """An older backup is upgraded in a copy, since it is the only way back to its release."""
    with closing(Ledger(file, create=False, upgrade=False)) as backup:
        if backup.is_up_to_date():
            yield backup
            return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / file.name
        with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(copy)) as target:
            source.backup(target)
        with closing(Ledger(copy)) as upgraded:
            yield upgraded


def _copy(source: Ledger, target: Ledger) -> int:
    """All or nothing, and only into an empty ledger. Returns the number of records."""
    with source.reading() as old, target.writing() as new:
        if not is_empty(new):
            raise InputError(f"{target.name} is not empty; restore into a new ledger")
        for table in _REPLACED:
            new.execute(table.delete())
        for table in schema.metadata.sorted_tables:
            if table in _OF_ONE_DATABASE:
                continue
            at_once = 20 if table in _HAS_LARGE_ROWS else 1000
            for rows in (
                old.execute(select(table).execution_options(yield_per=at_once)).mappings().partitions()
            ):
                new.execute(table.insert(), [dict(row) for row in rows])
        if not target.file and setting(new, "central"):
            set_setting(new, "central", None)  # a rig's ledger, restored as the central one
        return new.scalar(select(func.count()).select_from(record_tables.records)) or 0
