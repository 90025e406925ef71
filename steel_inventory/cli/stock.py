"""`stock`: the books, manual entries, reviews and stock-takes."""

from cyclopts import App

from steel_inventory.cli import stock_books, stock_postings, stock_records, stock_takes, work

stock = App(name="stock")
for part in (stock_books, stock_records, stock_takes, stock_postings, work):
    stock.command(part.commands, name="*")
