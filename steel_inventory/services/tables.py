"""Rows on standard output, as JSON lines or as a table."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

_RECORD_ID_SHOWN = 8


def print_rows(rows: Sequence[Mapping[str, Any]], as_json: bool, columns: Sequence[str] = ()) -> None:
    if as_json or not rows:
        for row in rows:
            print(json.dumps(row))
        return
    columns = columns or list(rows[0])
    lines = [list(columns), *([_text(name, row[name]) for name in columns] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


def _text(column: str, value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        value = [f"{quantity} {code}" for code, quantity in value.items()]
    text = "; ".join(value) if isinstance(value, list | tuple) else "" if value is None else str(value)
    return (text[:_RECORD_ID_SHOWN] if column == "record" else text) or "-"
