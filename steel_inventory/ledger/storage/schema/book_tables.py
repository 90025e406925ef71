"""Every import of a book or a catalogue."""

from sqlalchemy import JSON, BigInteger, Boolean, Table, Text

from steel_inventory.ledger.storage.schema.base import key, metadata, required

books = Table(
    "books",
    metadata,
    key("id"),
    *required(BigInteger, "as_of_ns", "imported_ns"),
    *required(Text, "author", "file"),
    *required(Boolean, "is_partial"),
)
book_lines = Table(
    "book_lines",
    metadata,
    key("book_id", "books.id"),
    key("location"),
    key("code"),
    *required(BigInteger, "quantity"),
    *required(Text, "converted_from"),
)
withdrawals = Table(
    "withdrawals",
    metadata,
    key("book_id", "books.id"),
    *required(BigInteger, "made_ns"),
    *required(Text, "author"),
)
catalogues = Table(
    "catalogues",
    metadata,
    key("imported_ns", kind=BigInteger),
    *required(Text, "author"),
    *required(JSON, "articles"),
)
