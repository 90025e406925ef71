"""The site's item codes: what each looks like to the cameras, and what a piece weighs."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass

from sqlalchemy import Connection, select

from steel_inventory.domain.bars import SHAPES, STEEL_KG_PER_M3
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.values import name_of
from steel_inventory.ledger.importing.numbers import Numbers
from steel_inventory.ledger.importing.sheets import Layout, Row, read_rows, refuse
from steel_inventory.ledger.storage import schema
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.entries import Entry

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


@dataclass(frozen=True)
class Article:
    code: str
    item: str  # the classifier's name; empty if the cameras do not know it
    description: str = ""
    shape: str | None = None
    size_mm: float | None = None
    length_m: float | None = None
    kg_per_piece: float | None = None
    pieces_per_box: int | None = None
    pieces_per_passage: int | None = None

    @property
    def piece_kg(self) -> float | None:
        section = {"round": math.pi / 4, "square": 1.0}.get(self.shape or "")
        if self.kg_per_piece or not (section and self.size_mm and self.length_m):
            return self.kg_per_piece
        return section * (self.size_mm / 1000) ** 2 * self.length_m * STEEL_KG_PER_M3

    def fits(self, seen: Entry) -> bool:
        if self.shape and seen.shape and self.shape != seen.shape:
            return False
        return not (self.size_mm and seen.size_mm) or abs(self.size_mm - seen.size_mm) <= (
            seen.size_uncertainty_mm or 0
        )


@dataclass(frozen=True)
class Naming:
    code: str | None
    assumed: bool = False
    question: str = ""  # why a person must name it, or confirm the name
    is_one_of_several: bool = False


class Catalogue:
    def __init__(self, articles: Iterable[Article] = ()) -> None:
        self.articles = {article.code: article for article in articles}
        self._by_item: dict[str, list[Article]] = defaultdict(list)
        for article in self.articles.values():
            self._by_item[article.item].append(article)

    @staticmethod
    def of(connection: Connection) -> "Catalogue":
        table = schema.catalogues.c
        latest = connection.scalar(select(table.articles).order_by(table.imported_ns.desc()).limit(1))
        return Catalogue(Article(**article) for article in latest or ())

    def name(self, seen: Entry, booked: Collection[str] = ()) -> Naming:
        """The code of what was seen, given the codes that are booked at its location."""
        if seen.is_by_a_person or seen.is_empty or seen.item in (None, "empty"):
            return Naming(seen.code)
        assert seen.item is not None
        if seen.item not in self._by_item:
            strangers = sorted(code for code in booked if code not in self.articles)
            if seen.item in booked or not (strangers or self.articles):
                return Naming(seen.item)
            return Naming(seen.item, question=f"the catalogue has no code for {seen.item}")
        fitting = [article.code for article in self._by_item[seen.item] if article.fits(seen)]
        if not fitting:
            size = f" of {seen.size_mm:g} mm" if seen.size_mm else ""
            return Naming(None, question=f"no code in the catalogue fits {seen.shape} {seen.item}{size}")
        here = [code for code in fitting if code in booked]
        if len(here) == 1:
            return Naming(here[0], assumed=len(fitting) > 1)
        if len(fitting) > 1:
            codes = here or fitting
            return Naming(
                None,
                question=f"it could be {' or '.join(codes[:6])}{' or others' * (len(codes) > 6)}",
                is_one_of_several=True,
            )
        strangers = sorted(code for code in booked if code not in self.articles)
        return Naming(fitting[0], question=f"{strangers[0]} is not in the catalogue" if strangers else "")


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
        connection.execute(schema.catalogues.insert().values(imported_ns=time.time_ns(), **values))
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
