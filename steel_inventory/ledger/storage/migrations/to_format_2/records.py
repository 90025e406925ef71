"""Records and corrections become inspections, and photos that were running totals become bundles."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

from steel_inventory.domain.format_1 import exactly, upgraded_inspection, upgraded_reasons, upgraded_view
from steel_inventory.domain.inspection import Inspection
from steel_inventory.domain.record_json import from_json
from steel_inventory.ledger.storage.entries import standing_row
from steel_inventory.ledger.storage.migrations.protection import rewriting
from steel_inventory.ledger.storage.migrations.to_format_2 import touched_locations

Row = dict[str, Any]
_AT_ONCE = 500
_LOOKS = ("sweep", "manual", "photo", "count")
_HALF_A_DAY_NS = 12 * 3600 * 10**9


def upgrade() -> None:
    for index in ("entries_by_location", "entries_by_status", "entries_by_time"):
        op.drop_index(index, "entries")
    op.rename_table("entries", "old_entries")
    if op.get_bind().dialect.name == "postgresql":
        op.execute("ALTER INDEX entries_pkey RENAME TO old_entries_pkey")
    op.alter_column("started", "subject", new_column_name="content")
    _create_entries()
    tables = sa.MetaData()
    tables.reflect(op.get_bind(), only=("records", "corrections", "entries", "old_entries", "started"))
    with rewriting("records"), rewriting("corrections"):
        _Rewriter(op.get_bind(), tables).rewrite()
    op.drop_table("old_entries")
    op.add_column("pictures", sa.Column("is_key", sa.Boolean, nullable=False, server_default=sa.true()))
    touched_locations.upgrade()


def _create_entries() -> None:
    def columns(kind: Any, names: str) -> list[sa.Column[Any]]:
        return [sa.Column(name, kind, nullable=False) for name in names.split()]

    op.create_table(
        "entries",
        sa.Column("id", sa.Text, sa.ForeignKey("records.id"), primary_key=True),
        *columns(sa.Text, "kind rig status location to_location settled_by"),
        *columns(sa.BigInteger, "stamp_ns entered_ns received_ns"),
        *columns(sa.Integer, "revision"),
        *columns(sa.Boolean, "counts_whole_location"),
        *columns(sa.Text, "what_passed"),
        *columns(sa.JSON, "content"),
    )
    by_location = ["location", "stamp_ns", "kind", "status", "counts_whole_location"]
    op.create_index("entries_by_location", "entries", by_location)
    op.create_index("entries_by_status", "entries", ["status", "kind", "stamp_ns"])
    op.create_index("entries_by_time", "entries", ["stamp_ns"])
    op.create_index("entries_by_rig", "entries", ["rig", "stamp_ns"])
    op.create_index("entries_by_saving", "entries", ["status", "entered_ns"])
    op.create_index("entries_by_kind", "entries", ["kind", "stamp_ns"])
    op.create_index("entries_by_destination", "entries", ["to_location"])


class _Rewriter:
    def __init__(self, connection: sa.Connection, tables: sa.MetaData) -> None:
        self._connection, self._tables = connection, tables.tables
        self._latest_count: dict[tuple[str, str], tuple[int, str, int]] = {}  # moment, first record, total

    def rewrite(self) -> None:
        started = self._tables["started"]
        for row in self._connection.execute(sa.select(started)).all():
            content = upgraded_inspection(row.content) | {"rig": row.rig}
            self._connection.execute(started.update().where(started.c.id == row.id).values(content=content))
        for old in self._old_entries():
            self._rewrite_record(old)

    def _old_entries(self) -> Iterator[Any]:
        """Oldest first, a few at a time, since a ledger may not fit in memory."""
        old, records = self._tables["old_entries"], self._tables["records"]
        in_order = sa.select(old.c.id).order_by(old.c.at_ns, old.c.received_ns, old.c.id)
        ids = self._connection.scalars(in_order).all()
        for start in range(0, len(ids), _AT_ONCE):
            some = ids[start : start + _AT_ONCE]
            query = sa.select(old, records.c.content).join(records).where(old.c.id.in_(some))
            by_id = {row.id: row for row in self._connection.execute(query)}
            yield from (by_id[each] for each in some)

    def _rewrite_record(self, old: Any) -> None:
        records, corrections = self._tables["records"], self._tables["corrections"]
        standing = first = _first_said(old.content["entry"], old.content["details"])
        self._connection.execute(records.update().where(records.c.id == old.id).values(content=first))

        entered_ns, its_own = old.content["entry"]["received_ns"], corrections.c.record_id == old.id
        in_order = sa.select(corrections).where(its_own).order_by(corrections.c.revision)
        earlier_pieces, adds_to = 0, ""
        for correction in self._connection.execute(in_order).all() if old.revision else ():
            said = correction.content
            earlier_pieces = said["added_to"] or earlier_pieces
            adds_to, earlier_pieces = self._count_added_to(said, earlier_pieces)
            standing = _corrected(first, said, earlier_pieces, adds_to)
            this_one = corrections.update().where(its_own, corrections.c.revision == correction.revision)
            self._connection.execute(this_one.values(content=standing))
            entered_ns = correction.made_ns

        if old.status == "confirmed" and old.kind in _LOOKS:
            self._latest_count[old.location, old.code] = old.at_ns, adds_to or old.id, old.quantity
        kept = {"revision": old.revision, "settled_by": old.settled_by, "received_ns": old.received_ns}
        row = standing_row(from_json(Inspection, standing)) | kept | {"entered_ns": entered_ns}
        self._connection.execute(self._tables["entries"].insert().values(row))

    def _count_added_to(self, said: Row, earlier_pieces: int) -> tuple[str, int]:
        """The first record of the count that a running total includes, and the pieces before this photo.

        A total that no longer holds those pieces, as after a correction, is what the person last said of the
        whole location. It stays one count, so that the ledger gives the answer that it gave before.
        """
        at_ns, first_record, total = self._latest_count.get((said["location"], said["code"]), (0, "", 0))
        is_a_running_total = (
            said["status"] == "confirmed"
            and 0 < earlier_pieces == total <= said["quantity"]
            and said["at_ns"] - at_ns <= _HALF_A_DAY_NS
        )
        return (first_record, earlier_pieces) if is_a_running_total else ("", 0)


def _first_said(entry: Row, details: Row) -> Row:
    if "status" in details:
        inspection = upgraded_inspection(details)
    else:
        inspection = {
            **{name: entry[name] for name in ("id", "kind", "status", "location", "direction", "is_load")},
            **upgraded_reasons(entry["reasons"]),
            "stamp_ns": entry["at_ns"],
            "views": [upgraded_view(view) for view in details.get("views", ())],
            "note": details.get("note", ""),
            "format": 2,
        }
        inspection["observations"] = _as_entered(entry, has_view=bool(inspection["views"]))
    return inspection | {"rig": entry["source"], "to_location": entry["to_location"]}


def _as_entered(entry: Row, has_view: bool) -> list[Row]:
    if entry["status"] == "empty" or not (entry["item"] or entry["code"]):
        return []
    basis = {"confirmed": "stated", "counted": "seen"}.get(entry["status"], "suggested")
    names = ("item", "code", "shape", "size_mm", "size_uncertainty_mm")
    view = {"view": 0} if has_view else {}
    return [{name: entry[name] for name in names} | view | {"quantity": exactly(entry["quantity"], basis)}]


def _corrected(first: Row, said: Row, earlier_pieces: int, adds_to: str) -> Row:
    changed = {"status": said["status"], "location": said["location"], "direction": said["direction"]}
    standing: Row = first | changed | {"stamp_ns": said["at_ns"], "note": said["note"], "views": []}
    if said["status"] == "void":
        return standing
    seen: Row = next(iter(first["observations"]), {})
    with_bars = (number for number, view in enumerate(first["views"]) if view.get("picture"))
    observation = {
        "item": seen.get("item"),
        "code": said["code"],
        "quantity": exactly(said["quantity"] - earlier_pieces, "stated"),
        "shape": said["shape"] or seen.get("shape"),
        "view": next(with_bars, None),
        "markers": [dict(zip(("x", "y", "size", "narrow"), m, strict=True)) for m in said["markers"] or ()],
        "adds_to": adds_to,
    }
    return standing | {"observations": [observation] if said["code"] else []}
