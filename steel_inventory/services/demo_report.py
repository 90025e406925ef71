"""The demo's books, its table and its overview picture."""

import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from sqlalchemy import Connection

from steel_inventory.domain.arrays import Color
from steel_inventory.imaging.encoding import from_jpeg, jpeg
from steel_inventory.imaging.resizing import resize
from steel_inventory.ledger.importing.books import BookOptions, import_book
from steel_inventory.ledger.importing.catalogue import import_catalogue
from steel_inventory.ledger.reconciliation import stock_takes
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.entries import Entry
from steel_inventory.perception.bars.drawing import SURE, SUSPECT
from steel_inventory.rigs.report import most_telling_view
from steel_inventory.simulation.pictures import places

_TILE = (480, 270)
_TILES_ACROSS = 3
_CATALOGUE = b"""code,item,description,shape,pieces_per_box
BAR-R,bars,Round bar,round,
INS-PIN,insulator,Pin insulator,,6
BAND-150,brace_band,Brace band,,
"""
# It is wrong on purpose about A-01 and B-02, to give the stock-take something to find.
_BOOK = b"""location,item,quantity,unit
A-01,BAR-R,94,pcs
A-02,INS-PIN,4,box
A-03,BAND-150,12,pcs
B-01,INS-PIN,18,pcs
B-02,BAND-150,30,pcs
B-03,BAND-150,20,pcs
"""


def start_stock_take(ledger: Ledger) -> None:
    import_catalogue(ledger, _CATALOGUE, "demo")
    import_book(ledger, _BOOK, "the demo's book", "demo", time.time_ns(), BookOptions())
    stock_takes.start(ledger, "Demo", "demo", time.time_ns(), None, ())


def table(connection: Connection) -> list[dict[str, Any]]:
    lines = {
        line.record: line
        for line in stock_takes.lines_of(connection, stock_takes.find_take(connection, "Demo"))
    }
    rows: list[dict[str, Any]] = []
    for entry in entries.find(connection):
        place, line = places()[entry.location], lines[entry.id]
        truth = f"{place.count or ''} {place.item}".strip() + (", unlit" if place.ambient < 0.1 else "")
        found = {"status": entry.status, "item": entry.item, "count": entry.quantity}
        compared = {
            "book": f"{line.expected} {line.item}",
            "finding": line.finding,
            "why": line.note.partition(";")[0],
        }
        rows.append({"location": entry.location, "really holds": truth, **found, **compared})
    return rows


def save_overview(connection: Connection, out: Path) -> Path:
    tiles = [_tile(connection, entry) for entry in entries.find(connection)]
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % _TILES_ACROSS)
    rows = [np.hstack(tiles[start : start + _TILES_ACROSS]) for start in range(0, len(tiles), _TILES_ACROSS)]
    path = out / "stock-take.jpg"
    path.write_bytes(jpeg(np.vstack(rows)))
    return path


def _tile(connection: Connection, entry: Entry) -> Color:
    view = most_telling_view(entries.as_recorded(connection, entry.id)[1])
    stored = entries.picture(connection, entry.id, view["marked"]) if view else None
    picture = resize(from_jpeg(stored), *_TILE) if stored else np.zeros((*_TILE[::-1], 3), np.uint8)
    tile = cv2.copyMakeBorder(picture, 3, 36, 3, 3, cv2.BORDER_CONSTANT, value=(30, 30, 30))
    found = "" if entry.item in (None, entry.status) else f"{entry.quantity or ''} {entry.item}".strip()
    text = f"{entry.location}  {entry.status}  {found}".replace("_", " ")
    color = SURE if entry.status in ("counted", "identified", "empty") else SUSPECT
    cv2.putText(tile, text, (10, tile.shape[0] - 11), cv2.FONT_HERSHEY_SIMPLEX, 0.7, color, 1, cv2.LINE_AA)
    return tile
