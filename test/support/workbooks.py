"""Workbooks as exporters write them."""

import io
import zipfile

from openpyxl import Workbook


def workbook(*sheets, hidden=(), **named):
    """Each sheet is a list of rows. A cell that is a pair has a value and its number format."""
    book = Workbook()
    book.remove(book.active)
    for title, rows in [*((None, rows) for rows in sheets), *named.items()]:
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row, 1):
                cell = sheet.cell(number, column)
                if isinstance(value, tuple):
                    cell.value, cell.number_format = value
                else:
                    cell.value = value
    book.save(file := io.BytesIO())
    return file.getvalue()


def with_formula_results(content, result):
    """As a program that stores results would have written it."""
    saved = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(saved, "w") as target:
        for name in source.namelist():
            part = source.read(name).replace(b"<v />", b"<v/>").replace(b"<v></v>", b"<v/>")
            target.writestr(name, part.replace(b"<v/>", f"<v>{result}</v>".encode()))
    return saved.getvalue()
