"""Accounts, logins and tokens."""

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.roles import Actor, Role
from steel_inventory.domain.values import tidy
from steel_inventory.ledger.accounts import sessions, tokens, users
from steel_inventory.ledger.accounts.tokens import Token
from steel_inventory.ledger.storage.database import Ledger

_MANAGE = "manage accounts and tokens"


def has_any(ledger: Ledger) -> bool:
    with ledger.reading() as connection:
        return bool(users.everyone(connection))


def add_first(ledger: Ledger, name: str, password: str) -> str:
    """Makes the first admin, and returns the key of their session."""
    return _begin_session(ledger, users.set_password(ledger, name, password, Role.ADMIN, only_if_first=True))


def log_in(ledger: Ledger, name: str, password: str) -> str | None:
    """The key of a new session, if the password is right."""
    with ledger.reading() as connection:
        person = users.by_password(connection, name, password)
    return _begin_session(ledger, person) if person else None


def log_out(ledger: Ledger, session_key: str) -> None:
    with ledger.writing() as connection:
        sessions.end(connection, session_key)


def in_session(ledger: Ledger, session_key: str) -> Actor | None:
    with ledger.reading() as connection:
        return sessions.holder(connection, session_key)


def with_token(ledger: Ledger, token: str) -> Actor | None:
    with ledger.reading() as connection:
        return tokens.holder(connection, token)


def everyone(ledger: Ledger, actor: Actor) -> list[Actor]:
    actor.require(Role.ADMIN, _MANAGE)
    with ledger.reading() as connection:
        return users.everyone(connection)


def set_password(ledger: Ledger, actor: Actor, name: str, password: str, role: Role | None) -> Actor:
    actor.require(Role.ADMIN, _MANAGE)
    if role not in (None, Role.ADMIN):
        _keep_own_role(actor, name)
    return users.set_password(ledger, name, password, role)


def set_role(ledger: Ledger, actor: Actor, name: str, role: Role) -> None:
    actor.require(Role.ADMIN, _MANAGE)
    _keep_own_role(actor, name)
    with ledger.writing() as connection:
        users.set_role(connection, name, role)


def remove(ledger: Ledger, actor: Actor, name: str) -> None:
    actor.require(Role.ADMIN, _MANAGE)
    _keep_own_role(actor, name)
    with ledger.writing() as connection:
        users.remove(connection, name)


def every_token(ledger: Ledger, actor: Actor) -> list[Token]:
    actor.require(Role.ADMIN, _MANAGE)
    with ledger.reading() as connection:
        return tokens.every_token(connection)


def add_token(ledger: Ledger, actor: Actor, name: str, role: Role) -> str:
    actor.require(Role.ADMIN, _MANAGE)
    with ledger.writing() as connection:
        return tokens.add(connection, name, role)


def remove_token(ledger: Ledger, actor: Actor, name: str) -> None:
    actor.require(Role.ADMIN, _MANAGE)
    with ledger.writing() as connection:
        tokens.remove(connection, name)


def _begin_session(ledger: Ledger, person: Actor) -> str:
    with ledger.writing() as connection:
        return sessions.begin(connection, person.name)


def _keep_own_role(actor: Actor, name: str) -> None:
    """So the page can never be left without an admin."""
    if actor.name and tidy(name) == actor.name:
        raise InputError("another admin must change your role or remove your account")
