"""The demo's books, its table and its overview picture."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from steel_inventory.domain.arrays import Color
from steel_inventory.domain.roles import Actor
from steel_inventory.imaging.encoding import from_jpeg, jpeg
from steel_inventory.imaging.resizing import rescale
from steel_inventory.ledger.importing.books import BookOptions
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.entries import Entry
from steel_inventory.perception.bars.drawing import SURE, SUSPECT
from steel_inventory.services import books, evidence, records, stock, stock_takes
from steel_inventory.services.reports import contents
from steel_inventory.simulation.shelves import DEMO_SHELVES, Shelf

DEMO, STOCK_TAKE = Actor.at_the_command_line("demo"), "Demo"
_TILE = (480, 270)
_TILES_ACROSS = 4
_CATALOGUE = b"""code,item,description,shape,pieces_per_box,tolerance_percent,barcodes
BAR-R,bars,Round bar,round,,,
INS-PIN,insulator,Pin insulator for 11 kV,,6,,PIN-11KV
INS-22,insulator,Pin insulator for 22 kV,,,,PIN-22KV
BAND-150,brace_band,Brace band,,,,
CTN-20,carton,Carton of fittings,,,,
NUT-64,nut,Anchor nut,,,30,
"""
# It is wrong on purpose about A-01 and B-02, to give the stock-take something to find.
_BOOK = b"""location,item,quantity,unit
A-01,BAR-R,94,pcs
A-02,INS-PIN,2,box
A-03,BAND-150,8,pcs
B-01,INS-22,9,pcs
B-02,BAND-150,30,pcs
B-03,BAND-150,10,pcs
C-01,CTN-20,26,pcs
C-02,NUT-64,80,pcs
"""


def stock_the_books(ledger: Ledger, book: bytes) -> None:
    books.import_catalogue(ledger, DEMO, _CATALOGUE)
    books.import_book(ledger, DEMO, book, "the demo's book", time.time_ns(), BookOptions())


def start_stock_take(ledger: Ledger, book: bytes = _BOOK) -> None:
    stock_the_books(ledger, book)
    stock_takes.start(ledger, DEMO, STOCK_TAKE, None, None, ())


def truth_of(shelf: Shelf) -> str:
    return f"{shelf.count or ''} {shelf.item}".strip()


def table(ledger: Ledger) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    for line in stock_takes.report(ledger, STOCK_TAKE).lines:
        place, entry = DEMO_SHELVES[line.location], records.open_record(ledger, line.record).entry
        found = {"status": entry.status, "item": entry.item, "count": entry.count, "final": line.final}
        compared = {"book": f"{line.expected} {line.item}", "finding": line.finding}
        why = {"why": line.reasons[0].sentence if line.reasons else ""}
        rows.append({"location": line.location, "really holds": truth_of(place), **found, **compared, **why})
    return rows


def save_overview(ledger: Ledger, out: Path, locations: Iterable[str] = DEMO_SHELVES) -> Path:
    """A caption is green only where every line of its location is final."""
    still_open = {line.location for line in stock_takes.report(ledger, STOCK_TAKE).lines if not line.final}
    tiles = [
        _tile(ledger, stock.history(ledger, location, limit=1)[0], is_final=location not in still_open)
        for location in locations
    ]
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % _TILES_ACROSS)
    rows = [np.hstack(tiles[start : start + _TILES_ACROSS]) for start in range(0, len(tiles), _TILES_ACROSS)]
    path = out / "stock-take.jpg"
    path.write_bytes(jpeg(np.vstack(rows)))
    return path


def _tile(ledger: Ledger, entry: Entry, is_final: bool) -> Color:
    stored = evidence.picture(ledger, entry.id, evidence.MOST_TELLING)
    picture = _fitted(from_jpeg(stored)) if stored else np.zeros((*_TILE[::-1], 3), np.uint8)
    tile = cv2.copyMakeBorder(picture, 3, 36, 3, 3, cv2.BORDER_CONSTANT, value=(30, 30, 30))
    text = f"{entry.location}  {entry.status}  {'' if entry.is_empty else contents(entry)}".replace("_", " ")
    color = SURE if is_final else SUSPECT
    cv2.putText(tile, text, (10, tile.shape[0] - 11), cv2.FONT_HERSHEY_SIMPLEX, 0.7, color, 1, cv2.LINE_AA)
    return tile


def _fitted(picture: Color) -> Color:
    width, height = _TILE
    small = rescale(picture, min(width / picture.shape[1], height / picture.shape[0]))[:height, :width]
    tile = np.full((height, width, 3), 30, np.uint8)
    left = (width - small.shape[1]) // 2
    tile[: small.shape[0], left : left + small.shape[1]] = small
    return tile
