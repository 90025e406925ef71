"""A signed stock-take's lines as they are stored: JSON with the fields' names once, and a row for each."""

import json
from collections.abc import Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any

from sqlalchemy import Connection, select

from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.codes import as_lists, from_lists
from steel_inventory.ledger.reconciliation.lines import Finding, Line
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.storage import memory
from steel_inventory.ledger.storage.schema.stock_take_tables import sign_offs

_NAMES = [each.name for each in fields(Line)]


def as_text(lines: Sequence[Line]) -> str:
    table = {"fields": _NAMES, "rows": list(map(attrgetter(*_NAMES), lines))}
    return json.dumps(table, separators=(",", ":"), default=_as_json)


def signed_lines(connection: Connection, stock_take: StockTake) -> list[Line]:
    def read() -> list[Line]:
        table = connection.scalars(select(sign_offs.c.lines).where(sign_offs.c.take == stock_take.name)).one()
        return [_line(dict(zip(table["fields"], row, strict=True))) for row in table["rows"]]

    return memory.constant(connection, "signed lines", (stock_take.name, stock_take.signed_ns), read)


def _as_json(reason: Reason) -> dict[str, Any]:
    return as_lists([reason])


def _line(row: dict[str, Any]) -> Line:
    row["finding"], row["records"] = Finding(row["finding"]), tuple(row["records"])
    row["reasons"] = tuple(from_lists(each)[0] for each in row["reasons"]) if row["reasons"] else ()
    return Line(**row)
