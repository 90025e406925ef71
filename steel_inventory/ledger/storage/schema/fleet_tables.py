"""What the rigs share: their reports, what they were taught, and the models released to them."""

from sqlalchemy import JSON, BigInteger, Boolean, Integer, LargeBinary, Table, Text

from steel_inventory.ledger.storage.schema.base import key, metadata, optional, required

rig_reports = Table(
    "rig_reports", metadata, key("rig"), *required(BigInteger, "heard_ns"), *required(JSON, "content")
)

lessons = Table(
    "lessons",
    metadata,
    key("id"),
    *required(Text, "rig"),  # the one that brought it
    *required(JSON, "content"),
    *optional(BigInteger, "taken_back_ns"),
    *optional(Text, "taken_back_by"),
)
lesson_files = Table(
    "lesson_files", metadata, key("lesson_id", "lessons.id"), key("name"), *required(LargeBinary, "content")
)
approvals = Table(
    "approvals",
    metadata,
    key("item"),
    key("networks"),
    *required(Text, "measured"),
    *required(BigInteger, "made_ns"),
)

# The database refuses to change these four.
models = Table(
    "models",
    metadata,
    key("hash"),
    *required(Text, "kind", "name", "author"),
    *required(BigInteger, "added_ns"),
    *required(JSON, "files"),  # the SHA-256 of each, the card among them
)
model_chunks = Table(
    "model_chunks", metadata, key("digest"), key("number", kind=Integer), *required(LargeBinary, "content")
)
model_trials = Table(
    "model_trials",
    metadata,
    key("model", "models.hash"),
    key("made_ns", kind=BigInteger),
    *required(Text, "author"),
    *required(JSON, "content"),
)
model_releases = Table(
    "model_releases",
    metadata,
    key("model", "models.hash"),
    key("made_ns", kind=BigInteger),
    *required(Text, "author", "note"),
    *required(Boolean, "takes_back"),
)
