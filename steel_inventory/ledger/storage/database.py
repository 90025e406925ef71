"""Opening a ledger on SQLite or PostgreSQL, and its transactions."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pydantic_core
from platformdirs import user_data_path
from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, make_url, select, text
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.pool import ConnectionPoolEntry

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.storage import schema
from steel_inventory.ledger.storage.memory import Memory
from steel_inventory.ledger.storage.schema import record_tables

FILE_NAME = "ledger.db"
_WRITERS_LOCK = 0x57EE1
# A rig that drives out of Wi-Fi range must neither hang, nor hold the central ledger's locks for long.
_POSTGRESQL = {
    "connect_timeout": 5,
    "tcp_user_timeout": 20_000,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "options": "-c idle_in_transaction_session_timeout=120000 -c jit=off",
}


class LedgerError(OSError):
    """The database could not do what was asked. Nothing of that transaction was stored."""


class Ledger:
    def __init__(self, place: str | Path | None = None, create: bool = True, upgrade: bool = True) -> None:
        """`place` is a file or a postgresql:// URL. The default is in the user's data folder."""
        url = _url(place or user_data_path("steel_inventory") / FILE_NAME)
        self.file = Path(url.database or "") if url.drivername == "sqlite" else None
        self.name = str(self.file or url.set(drivername="postgresql", query={}))
        if self.file and not self.file.is_file():
            if self.file.exists() or (place and not create):
                raise InputError(f"{self.name}: there is no ledger file here")
            self.file.parent.mkdir(parents=True, exist_ok=True)
            self.file.touch(0o600)  # it holds password hashes
        self._engine = (
            _sqlite(url)
            if self.file
            else create_engine(url, connect_args=_POSTGRESQL, pool_pre_ping=True, json_deserializer=_parsed)
        )
        self._memory = Memory()
        if upgrade and not self.is_up_to_date():
            self._upgrade()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One snapshot, from its first query on, whatever is written meanwhile."""
        with self._transaction(**({} if self.file else {"isolation_level": "REPEATABLE READ"})) as connection:
            if not self.file:
                # A plan must know the values: one status has a million records, and another ten.
                # Not for writers, whose every check of a foreign key would be planned anew.
                connection.execute(text("SET LOCAL plan_cache_mode = force_custom_plan"))
            yield connection

    @contextmanager
    def writing(self, alone: bool = True) -> Iterator[Connection]:
        """Writers that read first take turns. Those that only add records need not."""
        with self._transaction(begin="BEGIN IMMEDIATE", is_writing=True) as connection:
            if alone:
                self.take_turn(connection)
            yield connection

    def take_turn(self, connection: Connection) -> None:
        """From here to its end, this writer is alone. On SQLite each one is from its start."""
        if not self.file:
            connection.execute(text(f"SELECT pg_advisory_xact_lock({_WRITERS_LOCK})"))

    @contextmanager
    def entering(self) -> Iterator[Connection]:
        """A transaction for what people enter, which a rig would not forward."""
        with self.writing() as connection:
            if central := setting(connection, "central"):
                raise InputError(f"{self.name} only feeds the central ledger; use --ledger {central}")
            yield connection

    def is_up_to_date(self) -> bool:
        with self.reading() as connection:
            tables = inspect(connection).get_table_names()
            if "alembic_version" in tables:
                stored_format: str = connection.scalar(text("SELECT version_num FROM alembic_version"))
                return stored_format == schema.FORMAT
        if tables:
            raise InputError(f"{self.name} is a database, but not a ledger")
        return False

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, **options: Any) -> Iterator[Connection]:
        options["memory"] = self._memory
        try:
            with self._engine.connect().execution_options(**options) as connection, connection.begin():
                yield connection
        except (DBAPIError, sqlite3.Error) as error:
            original = getattr(error, "orig", error)
            cause = " ".join(str(original).split())
            if _shows_damage(original):
                raise self._damaged(cause) from error
            raise LedgerError(f"ledger {self.name}: {cause}") from error
        except json.JSONDecodeError as error:
            raise self._damaged("a record cannot be read") from error

    def _damaged(self, cause: str) -> LedgerError:
        return LedgerError(
            f"ledger {self.name} is damaged, or is not a ledger ({cause}). Move it aside and keep it, then "
            f"restore your latest backup with `steel-inventory ledger restore BACKUP --ledger {self.name}`"
        )

    def _upgrade(self) -> None:
        from alembic import command, config, util

        migrations = config.Config()
        migrations.set_main_option("script_location", "steel_inventory.ledger.storage:migrations")
        with self.writing() as connection:
            migrations.attributes["connection"] = connection
            try:
                command.upgrade(migrations, "head")
            except util.CommandError as error:
                raise InputError(f"{self.name} needs a newer steel_inventory, or is not a ledger") from error


def _parsed(stored: str | bytes) -> Any:
    """pydantic's parser is twice as fast, but refuses the half surrogates that a file's name may hold."""
    try:
        return pydantic_core.from_json(stored)
    except ValueError:
        return json.loads(stored)


def _shows_damage(error: Exception) -> bool:
    # Python's sqlite3 raises its plain base class for a malformed file alone.
    state = getattr(error, "sqlstate", None)
    return (
        type(error) is sqlite3.DatabaseError or state in ("XX001", "XX002") or "decode to UTF-8" in str(error)
    )


def setting(connection: Connection, name: str) -> Any:
    return connection.scalar(
        select(record_tables.settings.c.value).where(record_tables.settings.c.name == name)
    )


def set_setting(connection: Connection, name: str, value: Any) -> None:
    connection.execute(record_tables.settings.delete().where(record_tables.settings.c.name == name))
    if value is not None:
        connection.execute(record_tables.settings.insert().values(name=name, value=value))


def _url(place: str | Path) -> URL:
    if "://" not in str(place):
        return URL.create("sqlite", database=str(Path(place).expanduser().absolute()))
    try:
        url = make_url(str(place))
    except (ArgumentError, ValueError) as error:
        raise InputError("the ledger's URL must look like postgresql://USER@HOST/DATABASE") from error
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return _url(Path(url.database or ""))
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise InputError(f"a ledger is a SQLite file or a postgresql:// URL, not {url.drivername}://")
    return url.set(drivername="postgresql+psycopg")


def _sqlite(url: URL) -> Engine:
    engine = create_engine(
        url, connect_args={"timeout": 30, "isolation_level": None}, json_deserializer=_parsed
    )

    @event.listens_for(engine, "connect")
    def make_durable(connection: sqlite3.Connection, _: object) -> None:
        for pragma in (
            "journal_mode=WAL",
            "synchronous=FULL",
            "foreign_keys=ON",
            "journal_size_limit=8000000",
        ):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "connect")
    def note_which_file(_: object, pooled: ConnectionPoolEntry) -> None:
        pooled.info["file_id"] = str(Path(url.database or "").stat().st_ino)

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        connection.exec_driver_sql(connection.get_execution_options().get("begin", "BEGIN"))

    return engine
