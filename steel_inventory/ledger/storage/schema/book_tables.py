"""Every import of a book or a catalogue, the mappings of their files, and the site's locations."""

from sqlalchemy import JSON, BigInteger, Boolean, Float, Table, Text

from steel_inventory.ledger.storage.schema.base import key, metadata, optional, required

books = Table(
    "books",
    metadata,
    key("id"),
    *required(BigInteger, "as_of_ns", "imported_ns"),
    *required(Text, "author", "file"),
    *required(Boolean, "is_partial"),
    *optional(JSON, "layouts"),
)
book_lines = Table(
    "book_lines",
    metadata,
    key("book_id", "books.id"),
    key("location"),
    key("code"),
    *required(BigInteger, "quantity"),
    *required(Text, "converted_from"),
    *optional(JSON, "source"),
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
mappings = Table(
    "mappings",
    metadata,
    key("made_ns", kind=BigInteger),
    *required(Text, "kind", "author"),
    *required(JSON, "headers", "answers"),
)
locations = Table(
    "locations",
    metadata,
    key("name"),
    *required(Text, "zone"),
    *optional(Float, "x_m", "y_m", "heading_deg", "shelf_height_m"),
    *required(Text, "label"),
)
