"""The tables. A change here needs a migration, and a new `FORMAT`."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

FORMAT = "1"
metadata = MetaData()


def _key(name: str, refers_to: str = "", kind: Any = Text) -> Column[Any]:
    return Column(name, kind, *([ForeignKey(refers_to)] if refers_to else []), primary_key=True)


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names]


# What a machine or a person said, as they said it. The database refuses to change these two.
records = Table("records", metadata, _key("id"), *_required(JSON, "content"))
corrections = Table(
    "corrections",
    metadata,
    _key("record_id", "records.id"),
    _key("revision", kind=Integer),
    *_required(BigInteger, "made_ns"),
    *_required(Text, "author"),
    *_required(JSON, "content"),
)
# Each record as it stands after its latest correction, in columns to search by.
entries = Table(
    "entries",
    metadata,
    _key("id", "records.id"),
    *_required(Text, "kind", "source", "status", "location", "to_location", "direction", "settled_by"),
    *_required(BigInteger, "at_ns", "received_ns"),
    *_optional(Text, "item", "code", "shape"),
    *_optional(BigInteger, "quantity"),
    *_optional(Float, "size_mm", "size_uncertainty_mm"),
    *_required(Boolean, "is_load"),
    *_required(JSON, "reasons"),
    *_required(Integer, "revision"),
    Index("entries_by_location", "location", "at_ns", "kind", "status"),
    Index("entries_by_status", "status", "kind", "at_ns"),
    Index("entries_by_time", "at_ns"),
)
pictures = Table(
    "pictures",
    metadata,
    _key("record_id", "records.id"),
    _key("name"),
    *_required(BigInteger, "at_ns", "bytes"),
    *_required(LargeBinary, "content"),
    Index("pictures_by_age", "at_ns", "record_id", "bytes"),
)
started = Table("started", metadata, _key("id"), *_required(Text, "rig"), *_required(JSON, "subject"))
outbox = Table("outbox", metadata, _key("record_id", "records.id"))

books = Table(
    "books",
    metadata,
    _key("id"),
    *_required(BigInteger, "as_of_ns", "imported_ns"),
    *_required(Text, "author", "file"),
    *_required(Boolean, "is_partial"),
)
book_lines = Table(
    "book_lines",
    metadata,
    _key("book_id", "books.id"),
    _key("location"),
    _key("code"),
    *_required(BigInteger, "quantity"),
    *_required(Text, "converted_from"),
)
withdrawals = Table(
    "withdrawals",
    metadata,
    _key("book_id", "books.id"),
    *_required(BigInteger, "made_ns"),
    *_required(Text, "author"),
)
catalogues = Table(
    "catalogues",
    metadata,
    _key("imported_ns", kind=BigInteger),
    *_required(Text, "author"),
    *_required(JSON, "articles"),
)

takes = Table(
    "takes",
    metadata,
    _key("name"),
    *_required(BigInteger, "starts_ns", "ends_ns"),
    *_required(Text, "author"),
    *_required(JSON, "locations"),
)
sign_offs = Table(
    "sign_offs",
    metadata,
    _key("take", "takes.name"),
    *_required(BigInteger, "signed_ns"),
    *_required(Text, "author"),
    *_required(JSON, "lines"),
    *_required(LargeBinary, "csv", "xlsx"),
)
signed_records = Table(
    "signed_records", metadata, _key("record_id", "records.id"), _key("take", "takes.name")
)

settings = Table("settings", metadata, _key("name"), *_required(JSON, "value"))
users = Table("users", metadata, _key("name"), *_required(Text, "password_hash", "session_key"))
