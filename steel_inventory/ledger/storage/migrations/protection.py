"""The triggers with which the database itself refuses to change what must never change."""

from collections.abc import Iterator
from contextlib import contextmanager

from alembic import op

_SQLITE_CHANGES = ("UPDATE", "DELETE")


def make_append_only(table: str) -> None:
    if _is_sqlite():
        for change in _SQLITE_CHANGES:
            op.execute(
                f"CREATE TRIGGER {table}_no_{change} BEFORE {change} ON {table} "
                "BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END"
            )
    else:
        op.execute(
            f"CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
            "EXECUTE FUNCTION refuse()"
        )


@contextmanager
def rewriting(table: str) -> Iterator[None]:
    if _is_sqlite():
        for change in _SQLITE_CHANGES:
            op.execute(f"DROP TRIGGER {table}_no_{change}")
    else:
        op.execute(f"DROP TRIGGER append_only ON {table}")
    yield
    make_append_only(table)


def _is_sqlite() -> bool:
    return op.get_bind().dialect.name == "sqlite"
