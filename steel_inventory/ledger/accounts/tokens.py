"""The programs that may use the API."""

import time
from dataclasses import dataclass

from sqlalchemy import Connection, select

from steel_inventory.domain.errors import InputError, NotFound
from steel_inventory.domain.roles import Actor, Role
from steel_inventory.domain.values import name_of, tidy
from steel_inventory.ledger.accounts.keys import hashed, new_key
from steel_inventory.ledger.storage.schema.account_tables import tokens, users


@dataclass(frozen=True)
class Token:
    name: str
    role: Role
    made_ns: int


def add(connection: Connection, name: str, role: Role) -> str:
    """Returns the token, which cannot be had again."""
    name, token = name_of("name", name), new_key()
    for kind, table in (("a token", tokens), ("an account", users)):
        if connection.scalar(select(table.c.name).where(table.c.name == name)):
            raise InputError(f"there is already {kind} named {name}")
    row = {"name": name, "token_hash": hashed(token), "role": role.value, "made_ns": time.time_ns()}
    connection.execute(tokens.insert().values(row))
    return token


def remove(connection: Connection, name: str) -> None:
    if not connection.execute(tokens.delete().where(tokens.c.name == tidy(name))).rowcount:
        raise NotFound(f"there is no token named {name}")


def every_token(connection: Connection) -> list[Token]:
    rows = connection.execute(select(tokens).order_by(tokens.c.made_ns))
    return [Token(row.name, Role(row.role), row.made_ns) for row in rows]


def holder(connection: Connection, token: str) -> Actor | None:
    row = connection.execute(select(tokens).where(tokens.c.token_hash == hashed(token))).first()
    return Actor(row.name, Role(row.role)) if row else None
