"""The first format."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision, down_revision = "1", None

_APPEND_ONLY = (
    "records",
    "corrections",
    "books",
    "book_lines",
    "withdrawals",
    "catalogues",
    "takes",
    "sign_offs",
    "signed_records",
)
_REFUSAL = "the ledger is append-only"


def upgrade() -> None:
    def key(name: str, refers_to: str = "", kind: Any = sa.Text) -> sa.Column[Any]:
        return sa.Column(name, kind, *([sa.ForeignKey(refers_to)] if refers_to else []), primary_key=True)

    def columns(kind: Any, names: str, nullable: bool = False) -> list[sa.Column[Any]]:
        return [sa.Column(name, kind, nullable=nullable) for name in names.split()]

    text, big, json = sa.Text, sa.BigInteger, sa.JSON
    tables = {
        "records": [key("id"), *columns(json, "content")],
        "corrections": [
            key("record_id", "records.id"),
            key("revision", kind=sa.Integer),
            *columns(big, "made_ns"),
            *columns(text, "author"),
            *columns(json, "content"),
        ],
        "entries": [
            key("id", "records.id"),
            *columns(text, "kind source status location to_location direction settled_by"),
            *columns(big, "at_ns received_ns"),
            *columns(text, "item code shape", nullable=True),
            *columns(big, "quantity", nullable=True),
            *columns(sa.Float, "size_mm size_uncertainty_mm", nullable=True),
            *columns(sa.Boolean, "is_load"),
            *columns(json, "reasons"),
            *columns(sa.Integer, "revision"),
        ],
        "pictures": [
            key("record_id", "records.id"),
            key("name"),
            *columns(big, "at_ns bytes"),
            *columns(sa.LargeBinary, "content"),
        ],
        "started": [key("id"), *columns(text, "rig"), *columns(json, "subject")],
        "outbox": [key("record_id", "records.id")],
        "books": [
            key("id"),
            *columns(big, "as_of_ns imported_ns"),
            *columns(text, "author file"),
            *columns(sa.Boolean, "is_partial"),
        ],
        "book_lines": [
            key("book_id", "books.id"),
            key("location"),
            key("code"),
            *columns(big, "quantity"),
            *columns(text, "converted_from"),
        ],
        "withdrawals": [key("book_id", "books.id"), *columns(big, "made_ns"), *columns(text, "author")],
        "catalogues": [key("imported_ns", kind=big), *columns(text, "author"), *columns(json, "articles")],
        "takes": [
            key("name"),
            *columns(big, "starts_ns ends_ns"),
            *columns(text, "author"),
            *columns(json, "locations"),
        ],
        "sign_offs": [
            key("take", "takes.name"),
            *columns(big, "signed_ns"),
            *columns(text, "author"),
            *columns(json, "lines"),
            *columns(sa.LargeBinary, "csv xlsx"),
        ],
        "signed_records": [key("record_id", "records.id"), key("take", "takes.name")],
        "settings": [key("name"), *columns(json, "value")],
        "users": [key("name"), *columns(text, "password_hash session_key")],
    }
    for name, table_columns in tables.items():
        op.create_table(name, *table_columns)
    op.create_index("entries_by_location", "entries", ["location", "at_ns", "kind", "status"])
    op.create_index("entries_by_status", "entries", ["status", "kind", "at_ns"])
    op.create_index("entries_by_time", "entries", ["at_ns"])
    op.create_index("pictures_by_age", "pictures", ["at_ns", "record_id", "bytes"])

    if op.get_bind().dialect.name == "sqlite":
        for name in _APPEND_ONLY:
            for change in ("UPDATE", "DELETE"):
                op.execute(
                    f"CREATE TRIGGER {name}_no_{change} BEFORE {change} ON {name} "
                    f"BEGIN SELECT RAISE(ABORT, '{_REFUSAL}'); END"
                )
    else:
        op.execute(
            f"CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql "
            f"AS $$ BEGIN RAISE '{_REFUSAL}'; END $$"
        )
        for name in _APPEND_ONLY:
            op.execute(
                f"CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {name} "
                "EXECUTE FUNCTION refuse()"
            )
