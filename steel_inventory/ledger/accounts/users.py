"""The people who may use the page."""

import secrets
from functools import cache

from sqlalchemy import Connection, select
from werkzeug.security import check_password_hash, generate_password_hash

from steel_inventory.domain.errors import InputError, NotFound
from steel_inventory.domain.roles import Actor, Role
from steel_inventory.domain.values import name_of, tidy
from steel_inventory.ledger.accounts import sessions
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.schema.account_tables import tokens, users

MIN_PASSWORD = 10


def set_password(
    ledger: Ledger, name: str, password: str, role: Role | None = None, only_if_first: bool = False
) -> Actor:
    """It ends the account's sessions. Without `role`, a new account is a controller, and an old one stays."""
    if len(password) < MIN_PASSWORD:
        raise InputError(f"the password needs at least {MIN_PASSWORD} characters")
    name, hashed = name_of("name", name), generate_password_hash(password)
    with ledger.writing() as connection:
        if only_if_first and everyone(connection):
            raise InputError("this ledger already has its first account")
        if connection.scalar(select(tokens.c.name).where(tokens.c.name == name)):
            raise InputError(f"a token is named {name}; the records could not tell them apart")
        role = role or Role(
            connection.scalar(select(users.c.role).where(users.c.name == name)) or Role.CONTROLLER
        )
        connection.execute(users.delete().where(users.c.name == name))
        connection.execute(users.insert().values(name=name, password_hash=hashed, role=role.value))
        sessions.end_all(connection, name)
    return Actor(name, role)


def set_role(connection: Connection, name: str, role: Role) -> None:
    if not connection.execute(
        users.update().where(users.c.name == tidy(name)).values(role=role.value)
    ).rowcount:
        raise NotFound(f"there is no user named {name}")


def remove(connection: Connection, name: str) -> None:
    if not connection.execute(users.delete().where(users.c.name == tidy(name))).rowcount:
        raise NotFound(f"there is no user named {name}")
    sessions.end_all(connection, tidy(name))


def everyone(connection: Connection) -> list[Actor]:
    rows = connection.execute(select(users.c.name, users.c.role))
    return sorted((Actor(name, Role(role)) for name, role in rows), key=lambda each: each.name)


def by_password(connection: Connection, name: str, password: str) -> Actor | None:
    row = connection.execute(select(users).where(users.c.name == name_of("name", name))).first()
    # An unknown name takes as long as a wrong password.
    matches = check_password_hash(row.password_hash if row else _nobodys_hash(), password)
    return Actor(row.name, Role(row.role)) if row and matches else None


@cache
def _nobodys_hash() -> str:
    return generate_password_hash(secrets.token_urlsafe())
