"""The site's item codes: what each looks like to the cameras, and what a piece weighs."""

import re
import time
from dataclasses import asdict

from steel_inventory.domain.bars import SHAPES
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.values import name_of
from steel_inventory.ledger.catalogue import Article
from steel_inventory.ledger.importing.numbers import Numbers
from steel_inventory.ledger.importing.sheets import Layout, Row, read_rows, refuse
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.schema import book_tables

_MEASURES = ("size_mm", "length_m", "kg_per_piece", "pieces_per_box", "pieces_per_passage")
_LAYOUT = Layout(
    {
        "code": "code, item code, sku, article, part number",
        "item": "item, looks like",
        "description": "description",
        "shape": "shape",
        **{name: name for name in _MEASURES},
        "size_mm": "size_mm, diameter_mm",
    },
    required=("code", "item"),
)


def import_catalogue(
    ledger: Ledger, content: bytes, author: str, decimal_mark: str | None = None, encoding: str | None = None
) -> int:
    """It replaces the whole catalogue."""
    rows = read_rows(content, _LAYOUT, encoding)
    numbers = Numbers((row.cells.get(name, "") for row in rows for name in _MEASURES), decimal_mark)
    articles: dict[str, Article] = {}
    faults = []
    for row in rows:
        try:
            article = _article(row, numbers)
            if articles.setdefault(article.code, article) != article:
                raise InputError(f"{article.code} is listed twice, differently")
        except InputError as error:
            faults.append((row.number, str(error)))
    refuse(faults)
    values = {"author": name_of("author", author), "articles": [asdict(each) for each in articles.values()]}
    with ledger.entering() as connection:
        connection.execute(book_tables.catalogues.insert().values(imported_ns=time.time_ns(), **values))
    return len(articles)


def _article(row: Row, numbers: Numbers) -> Article:
    if row.fault:
        raise InputError(row.fault)
    shape = re.sub("[ -]", "_", row.text("shape").lower()) or None
    if shape not in (None, *SHAPES):
        raise InputError(f"the shape '{row.text('shape')}' is not one of {', '.join(SHAPES)}")
    measures = {}
    for name in (name for name in _MEASURES if row.cells.get(name, "") != ""):
        value = numbers.read(name, row.cells[name])
        if not value or (name.startswith("pieces") and value % 1):
            raise InputError(f"the {name} cannot be {row.cells[name]}")
        measures[name] = int(value) if name.startswith("pieces") else float(value)
    code, description = name_of("code", row.text("code")), str(row.cells.get("description", ""))
    return Article(code, row.text("item"), description, shape, **measures)  # type: ignore[arg-type]
