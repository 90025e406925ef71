"""From a catalogue's file to its articles."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from steel_inventory.domain.bars import SHAPES
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.values import name_of
from steel_inventory.ledger.catalogue import Article
from steel_inventory.ledger.importing import headers
from steel_inventory.ledger.importing.columns import settled_by_headers
from steel_inventory.ledger.importing.mapping import KeptMapping, Remarks
from steel_inventory.ledger.importing.measures import Measures
from steel_inventory.ledger.importing.sheets import Row, open_file
from steel_inventory.ledger.importing.totals import is_only_a_total
from steel_inventory.ledger.importing.words import plain

_UNITS = {
    "size_mm": "mm",
    "length_m": "m",
    "kg_per_piece": "kg",
    "pieces_per_box": "pieces",
    "pieces_per_passage": "pieces",
    "tolerance_percent": "%",
}
_TEXTS = ("code", "item", "description", "barcodes")


@dataclass(frozen=True)
class CatalogueReading:
    articles: Sequence[Article]
    mapping: KeptMapping
    remarks: Remarks


def read_catalogue(
    content: bytes,
    answers: Mapping[str, str],
    kept: Sequence[KeptMapping] = (),
    known_items: Collection[str] = (),
) -> CatalogueReading:
    """`known_items` are the classifier's names, which the file may spell in another case."""
    file = open_file(content, headers.CATALOGUE, dict(answers), kept)
    articles: dict[str, Article] = {}
    owners: dict[str, str] = {}
    for columns in settled_by_headers(file, headers.CATALOGUE):
        measures = Measures(columns, _UNITS)
        measures.leave_out_those_without_a_unit(("size_mm", "length_m", "kg_per_piece"))
        columns.note_those_not_read()
        texts = [columns.chosen[role] for role in _TEXTS if role in columns.chosen]
        file.check_encoding(cell for column in texts for cell in columns.table.cells(column))
        for row in columns.table.rows:
            if is_only_a_total(f"{row[columns.chosen['code']] or row[0]} {row[columns.chosen['item']]}"):
                file.skip(row, "a total")
                continue
            with file.reading(row):
                article = _article(row, columns.chosen, measures, known_items)
                if articles.setdefault(article.code, article) != article:
                    raise InputError(f"{article.code} is listed twice, differently")
                for barcode in article.barcodes:
                    if owners.setdefault(barcode, article.code) != article.code:
                        raise InputError(f"the barcode {barcode} is also that of {owners[barcode]}")
    return CatalogueReading(list(articles.values()), file.mapping, file.remarks)


def _article(
    row: Row, columns: Mapping[str, int], measures: Measures, known_items: Collection[str]
) -> Article:
    shape = _as_known(row.name("shape", columns.get("shape")), SHAPES) or None
    if shape not in (None, *SHAPES):
        raise InputError(f"the shape '{shape}' is not one of {', '.join(SHAPES)}")
    values: dict[str, Any] = {}
    for role in _UNITS:
        value = measures.read(row, role)
        if value is None:
            continue
        is_a_count = role.startswith("pieces")
        is_possible = 0 <= value <= 100 if role == "tolerance_percent" else 0 < value < 10**9
        if not is_possible or (is_a_count and value % 1):
            raise InputError(f"the {role} cannot be {row[columns[role]]}")
        values[role] = int(value) if is_a_count else float(value)
    description = str(row[columns.get("description")])
    return Article(
        name_of("code", row.name("code", columns["code"])),
        _as_known(row.name("item", columns["item"]), known_items),
        "".join(letter for letter in description if unicodedata.category(letter) != "Cc"),
        shape,
        barcodes=_barcodes(row, columns.get("barcodes")),
        **values,
    )


def _barcodes(row: Row, column: int | None) -> tuple[str, ...]:
    cell = row[column]
    is_a_long_list = isinstance(cell, str) and len(cell) > 200
    text = str(cell) if is_a_long_list else row.name("barcodes", column)
    # A label's text may hold spaces and commas. Then bars divide one from the next.
    barcodes = filter(str.strip, text.split("|") if "|" in text else re.split(r"[\s,;]", text))
    return tuple(dict.fromkeys(name_of("barcode", each) for each in barcodes))


def _as_known(text: str, names: Collection[str]) -> str:
    if text in names:
        return text
    return next((name for name in names if plain(name) == plain(text)), text)
