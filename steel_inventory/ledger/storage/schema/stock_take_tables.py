"""Stock-takes, and what their signatures froze."""

from sqlalchemy import JSON, BigInteger, LargeBinary, Table, Text

from steel_inventory.ledger.storage.schema.base import key, metadata, required

stock_takes = Table(
    "takes",
    metadata,
    key("name"),
    *required(BigInteger, "starts_ns", "ends_ns"),
    *required(Text, "author"),
    *required(JSON, "locations"),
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
signed_records = Table("signed_records", metadata, key("record_id", "records.id"), key("take", "takes.name"))
