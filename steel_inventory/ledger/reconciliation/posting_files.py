"""Postings as a file that is written as the book was. No text of a user's can become a formula."""

import csv
import io
from decimal import Decimal

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.values import printable
from steel_inventory.ledger.importing.numbers import written
from steel_inventory.ledger.reconciliation.postings import Postings
from steel_inventory.ledger.reconciliation.workbooks import as_cell_text


def as_csv(postings: Postings) -> bytes:
    layout, file = postings.layout, io.StringIO()

    def text(cell: str | Decimal) -> str:
        if isinstance(cell, Decimal):
            return written(cell).replace(".", layout.decimal_mark)
        return f"'{cell}" if cell.startswith(tuple("=+-@")) else cell

    csv.writer(file, delimiter=layout.delimiter).writerows(map(text, row) for row in _rows(postings))
    try:
        return file.getvalue().encode(layout.encoding)
    except UnicodeEncodeError as error:
        letter = error.object[error.start]
        raise InputError(f"the book's encoding, {layout.encoding}, has no '{letter}'; use xlsx") from None


def as_xlsx(postings: Postings) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Postings")
    for row in _rows(postings):
        values = (as_cell_text(value) if isinstance(value, str) else float(value) for value in row)
        cells = [WriteOnlyCell(sheet, value) for value in values]
        for cell in (cell for cell in cells if isinstance(cell.value, str)):
            cell.data_type, cell.number_format = "s", "@"
        sheet.append(cells)
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def _rows(postings: Postings) -> list[list[str | Decimal]]:
    quantity = postings.layout.columns["quantity"]
    rows: list[list[str | Decimal]] = [[*postings.layout.headers]]
    rows += [[*each.cells[:quantity], each.amount, *each.cells[quantity + 1 :]] for each in postings.postings]
    return [[printable(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
