"""Who may log in."""

from sqlalchemy import Table, Text

from steel_inventory.ledger.storage.schema.base import key, metadata, required

users = Table("users", metadata, key("name"), *required(Text, "password_hash", "session_key"))
