"""Reading books from files, and a small book that many forms of file must give."""

from steel_inventory.ledger.catalogue import Article
from steel_inventory.ledger.importing.book_reader import read_book
from steel_inventory.ledger.importing.mapping import answers_from
from support.workbooks import workbook

ARTICLES = {
    "R10": Article("R10", "bars", length_m=12, kg_per_piece=7.4),
    "R16": Article("R16", "bars", length_m=6, kg_per_piece=9.5),
    "007": Article("007", "insulator", kg_per_piece=2, pieces_per_box=8),
    "TOTAL 5W": Article("TOTAL 5W", ""),
    "BAND": Article("BAND", "brace_band"),
}
STOCK = [("K-1", "R10", 1250), ("K-2", "007", 16)]
HEADER = ["location", "item", "quantity"]


def read(content, *answers, kept=(), articles=ARTICLES):
    content = content.encode() if isinstance(content, str) else content
    return read_book(content, articles, answers_from(answers), kept)


def stock(content, *answers, **more):
    reading = read(content, *answers, **more)
    reading.remarks.refuse_if_stopped()
    return [(line.location, line.code, line.quantity) for line in reading.lines]


PLAIN = "location,item,quantity\nK-1,R10,1250\nK-2,007,16\n"
FORMULA = workbook([HEADER, ["K-1", "R10", 1250], ["K-2", "007", "=2*8"]])
