"""The people who may use the page."""

import secrets
from dataclasses import dataclass
from functools import cache

from sqlalchemy import Connection, select
from werkzeug.security import check_password_hash, generate_password_hash

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.values import name_of, tidy
from steel_inventory.ledger.storage.database import Ledger, set_setting, setting
from steel_inventory.ledger.storage.schema import account_tables

MIN_PASSWORD = 10
_USERS = account_tables.users.c


@dataclass(frozen=True)
class User:
    name: str
    session_key: str  # changes with the password, which ends every session


def set_password(ledger: Ledger, name: str, password: str, only_if_first: bool = False) -> User:
    if len(password) < MIN_PASSWORD:
        raise InputError(f"the password needs at least {MIN_PASSWORD} characters")
    user, hashed = User(name_of("name", name), secrets.token_urlsafe()), generate_password_hash(password)
    with ledger.writing() as connection:
        if only_if_first and names(connection):
            raise InputError("this ledger already has its first account")
        connection.execute(account_tables.users.delete().where(_USERS.name == user.name))
        connection.execute(
            account_tables.users.insert().values(
                name=user.name, session_key=user.session_key, password_hash=hashed
            )
        )
    return user


def remove(ledger: Ledger, name: str) -> None:
    with ledger.writing() as connection:
        if not connection.execute(account_tables.users.delete().where(_USERS.name == tidy(name))).rowcount:
            raise InputError(f"there is no user named {name}")


def names(connection: Connection) -> list[str]:
    return sorted(connection.scalars(select(_USERS.name)))


def by_password(connection: Connection, name: str, password: str) -> User | None:
    row = connection.execute(select(account_tables.users).where(_USERS.name == name_of("name", name))).first()
    # An unknown name takes as long as a wrong password.
    matches = check_password_hash(row.password_hash if row else _nobodys_hash(), password)
    return User(row.name, row.session_key) if row and matches else None


def by_session(connection: Connection, session_key: str) -> User | None:
    name = connection.scalar(select(_USERS.name).where(_USERS.session_key == session_key))
    return User(name, session_key) if name else None


def cookie_secret(ledger: Ledger) -> str:
    with ledger.writing() as connection:
        if not setting(connection, "cookie_secret"):
            set_setting(connection, "cookie_secret", secrets.token_hex())
        return str(setting(connection, "cookie_secret"))


@cache
def _nobodys_hash() -> str:
    return generate_password_hash(secrets.token_urlsafe())
