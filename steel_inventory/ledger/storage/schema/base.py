"""What the tables are made from. A change to any of them needs a migration, and a new `FORMAT`."""

from typing import Any

from sqlalchemy import Column, ForeignKey, MetaData, Text

FORMAT = "2"
metadata = MetaData()


def key(name: str, refers_to: str = "", kind: Any = Text) -> Column[Any]:
    return Column(name, kind, *([ForeignKey(refers_to)] if refers_to else []), primary_key=True)


def required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def optional(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names]
