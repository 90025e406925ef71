"""Records, their corrections and pictures, and the ledger's settings."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Index, Integer, LargeBinary, Table, Text, true

from steel_inventory.ledger.storage.schema.base import key, metadata, required

# What a machine or a person said, as an inspection's JSON. The database refuses to change these two.
records = Table("records", metadata, key("id"), *required(JSON, "content"))
corrections = Table(
    "corrections",
    metadata,
    key("record_id", "records.id"),
    key("revision", kind=Integer),
    *required(BigInteger, "made_ns"),
    *required(Text, "author"),
    *required(JSON, "content"),
)
# Each record as it stands after its latest correction, without views and markers, and columns to search by.
entries = Table(
    "entries",
    metadata,
    key("id", "records.id"),
    *required(Text, "kind", "rig", "status", "location", "to_location", "settled_by"),
    *required(BigInteger, "stamp_ns", "entered_ns", "received_ns"),
    *required(Integer, "revision"),
    *required(Boolean, "counts_whole_location"),
    *required(Text, "what_passed"),  # equal for passages that change the stock alike
    *required(JSON, "content"),
    Index("entries_by_location", "location", "stamp_ns", "kind", "status", "counts_whole_location"),
    Index("entries_by_status", "status", "kind", "stamp_ns"),
    Index("entries_by_time", "stamp_ns"),
    Index("entries_by_rig", "rig", "stamp_ns"),
    Index("entries_by_saving", "status", "entered_ns"),
    Index("entries_by_kind", "kind", "stamp_ns"),
    Index("entries_by_destination", "to_location"),
)
# Filled by triggers on `entries`; see storage/versions.py. A backup leaves it out.
touched_locations = Table("touched_locations", metadata, key("mark", kind=BigInteger), key("location"))
pictures = Table(
    "pictures",
    metadata,
    key("record_id", "records.id"),
    key("name"),
    *required(BigInteger, "at_ns", "bytes"),
    *required(LargeBinary, "content"),
    Column("is_key", Boolean, nullable=False, server_default=true()),  # it stays when a record is thinned
    Index("pictures_by_age", "at_ns", "record_id", "bytes"),
)
started = Table("started", metadata, key("id"), *required(Text, "rig"), *required(JSON, "content"))
outbox = Table("outbox", metadata, key("record_id", "records.id"))
settings = Table("settings", metadata, key("name"), *required(JSON, "value"))
