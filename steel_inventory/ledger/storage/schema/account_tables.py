"""Who may log in or call the API. Passwords, session keys and tokens are stored only as hashes."""

from sqlalchemy import JSON, BigInteger, Integer, Table, Text

from steel_inventory.ledger.storage.schema.base import key, metadata, required

users = Table("users", metadata, key("name"), *required(Text, "password_hash", "role"))
sessions = Table(
    "sessions", metadata, key("key_hash"), *required(Text, "name"), *required(BigInteger, "ends_ns")
)
tokens = Table(
    "tokens", metadata, key("name"), *required(Text, "token_hash", "role"), *required(BigInteger, "made_ns")
)
# The answer to each write that came with an idempotency key.
answered_writes = Table(
    "answered_writes",
    metadata,
    key("caller"),
    key("key"),
    *required(Text, "request_hash"),
    *required(Integer, "status"),
    *required(JSON, "answer"),
)
