"""What every view needs: the site's ledger, the person, and their form's fields."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from flask import current_app, request
from flask_login import current_user

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.roles import Actor, Role
from steel_inventory.ledger.storage.database import Ledger

PAGE_ROWS = 100
Item = TypeVar("Item")


def ledger() -> Ledger:
    site: Ledger = current_app.config["LEDGER"]
    return site


def actor() -> Actor:
    return Actor(str(current_user.name), Role(current_user.role))


def whole_number(field: str) -> int | None:
    return as_whole_number(field, request.form.get(field, ""))


def as_whole_number(what: str, text: str) -> int | None:
    text = text.strip()
    if text and not (text.isascii() and text.isdigit() and len(text) < 12):
        raise InputError(f"the {what} must be a whole number, not '{text}'")
    return int(text) if text else None


def page_number() -> int:
    return min(max(1, request.args.get("page", 1, int)), 10**6)


@dataclass(frozen=True)
class Page(Generic[Item]):
    rows: Sequence[Item]
    number: int
    has_more: bool

    @staticmethod
    def of(rows: Sequence[Item], size: int = PAGE_ROWS) -> "Page[Item]":
        number = min(page_number(), max(1, math.ceil(len(rows) / size)))
        return Page(rows[(number - 1) * size : number * size], number, len(rows) > number * size)
