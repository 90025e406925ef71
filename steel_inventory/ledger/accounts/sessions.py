"""Logins. They live in the ledger, so that one can be ended whoever holds its cookie."""

import time
from datetime import timedelta

from sqlalchemy import Connection, select

from steel_inventory.domain.roles import Actor, Role
from steel_inventory.ledger.accounts.keys import hashed, new_key
from steel_inventory.ledger.storage.database import Ledger, set_setting, setting
from steel_inventory.ledger.storage.schema.account_tables import sessions, users

LIFETIME = timedelta(hours=12)


def begin(connection: Connection, name: str) -> str:
    key, now = new_key(), time.time_ns()
    connection.execute(sessions.delete().where(sessions.c.ends_ns <= now))
    ends_ns = now + int(LIFETIME.total_seconds()) * 10**9
    connection.execute(sessions.insert().values(key_hash=hashed(key), name=name, ends_ns=ends_ns))
    return key


def holder(connection: Connection, key: str) -> Actor | None:
    query = select(users.c.name, users.c.role).join(sessions, sessions.c.name == users.c.name)
    is_this_one = sessions.c.key_hash == hashed(key), sessions.c.ends_ns > time.time_ns()
    row = connection.execute(query.where(*is_this_one)).first()
    return Actor(row.name, Role(row.role)) if row else None


def end(connection: Connection, key: str) -> None:
    connection.execute(sessions.delete().where(sessions.c.key_hash == hashed(key)))


def end_all(connection: Connection, name: str) -> None:
    connection.execute(sessions.delete().where(sessions.c.name == name))


def cookie_secret(ledger: Ledger) -> str:
    with ledger.writing() as connection:
        if not setting(connection, "cookie_secret"):
            set_setting(connection, "cookie_secret", new_key())
        return str(setting(connection, "cookie_secret"))
