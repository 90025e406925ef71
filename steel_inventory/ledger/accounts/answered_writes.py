"""The answer to each write that a program sent with a key, so that it can safely send it again."""

from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection, select

from steel_inventory.ledger.storage.schema.account_tables import answered_writes as table


@dataclass(frozen=True)
class AnsweredWrite:
    request_hash: str
    status: int
    answer: Any


def find(connection: Connection, caller: str, key: str) -> AnsweredWrite | None:
    row = connection.execute(select(table).where(table.c.caller == caller, table.c.key == key)).first()
    return AnsweredWrite(row.request_hash, row.status, row.answer) if row else None


def add(connection: Connection, caller: str, key: str, write: AnsweredWrite) -> None:
    if not find(connection, caller, key):
        connection.execute(table.insert().values(caller=caller, key=key, **asdict(write)))
