"""Rigs take turns at the work list, and go by the database's clock instead of their own."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import Connection, text

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.storage.database import Ledger, setting
from steel_inventory.ledger.work.settings import WorkSettings

_WORK_LOCK = 0x57EE2  # not the writers' lock, so that people and rigs do not wait for each other
_SILENCE_ENDS_TURN = "30s"  # of a rig that drives out of Wi-Fi range in the middle of its turn


@dataclass(frozen=True)
class Turn:
    connection: Connection
    now_ns: int
    settings: WorkSettings

    @staticmethod
    def on(connection: Connection) -> "Turn":
        """By itself, this is for reading only."""
        return Turn(connection, _database_time_ns(connection), WorkSettings.of(connection))


@contextmanager
def turn_at(ledger: Ledger) -> Iterator[Turn]:
    with ledger.writing(alone=False) as connection:
        if not ledger.file:
            connection.execute(
                text(f"SET LOCAL idle_in_transaction_session_timeout = '{_SILENCE_ENDS_TURN}'")
            )
            connection.execute(text(f"SELECT pg_advisory_xact_lock({_WORK_LOCK})"))
        if central := setting(connection, "central"):
            raise InputError(f"{ledger.name} only feeds the central ledger; the work list is in {central}")
        yield Turn.on(connection)


def _database_time_ns(connection: Connection) -> int:
    if connection.dialect.name == "sqlite":  # which has no computer but this one
        return time.time_ns()
    microseconds = connection.scalars(text("SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::bigint"))
    return int(microseconds.one()) * 1000
