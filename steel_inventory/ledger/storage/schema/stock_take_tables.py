"""Stock-takes, their changes and count lists, and what their signatures froze."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Integer, LargeBinary, Table, Text, true

from steel_inventory.ledger.storage.schema.base import key, metadata, required

# As each was started. The database refuses to change these two.
stock_takes = Table(
    "takes",
    metadata,
    key("name"),
    *required(BigInteger, "starts_ns", "ends_ns"),
    *required(Text, "author"),
    *required(JSON, "locations"),
)
changes = Table(
    "take_changes",
    metadata,
    key("take", "takes.name"),
    key("revision", kind=Integer),
    *required(BigInteger, "made_ns", "starts_ns", "ends_ns"),
    *required(Text, "author"),
    *required(JSON, "locations"),
    *required(Boolean, "is_cancelled"),
)
count_lists = Table(
    "count_lists",
    metadata,
    key("number", kind=Integer),
    *required(Text, "take", "counter", "author"),
    *required(BigInteger, "handed_ns"),
    *required(JSON, "locations"),  # in walking order
    *required(Boolean, "is_closed"),  # counted to its end, or taken back
)
sign_offs = Table(
    "sign_offs",
    metadata,
    key("take", "takes.name"),
    *required(BigInteger, "signed_ns"),
    *required(Text, "author"),
    *required(JSON, "lines"),
    *required(LargeBinary, "csv", "xlsx"),
)
signed_records = Table(
    "signed_records",
    metadata,
    key("record_id", "records.id"),
    key("take", "takes.name"),
    Column("needs_every_view", Boolean, nullable=False, server_default=true()),
)
