"""Filling a ledger. Moments are hours after a morning two days ago."""

import time

from steel_inventory.ledger.importing.books import BookOptions, import_book
from steel_inventory.ledger.importing.catalogue import import_catalogue
from steel_inventory.ledger.reconciliation import manual_entries, stock_takes
from steel_inventory.ledger.reconciliation.reviews import open_cases
from steel_inventory.ledger.reconciliation.stock import holdings
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import Entry

_MORNING_NS = time.time_ns() - 48 * 3600 * 10**9
CATALOGUE = """code,item,shape,size_mm,length_m,kg_per_piece,pieces_per_box,pieces_per_passage
R12,bars,round,12,6,,,
R25,bars,round,25,12,,,
S20,bars,square,20,6,,,
0042,insulator,,,,1.5,6,
BAND,brace_band,,,,,50,50
"""


def hour(hours):
    return _MORNING_NS + round(hours * 3600e9)


class Warehouse:
    def __init__(self, ledger, catalogue=CATALOGUE):
        self.ledger = ledger
        if catalogue:
            import_catalogue(ledger, catalogue.encode(), "clerk")

    def book(self, *lines, at=0, **options):
        content = "\n".join(["location,item,quantity,unit", *lines]).encode()
        import_book(self.ledger, content, "book.csv", "clerk", hour(at), BookOptions(**options))

    def sweep(self, location, at, quantity=None, status="counted", item="bars", pictures=None, **more):
        shape = "round" if item == "bars" and quantity else None
        more = {"kind": "sweep", "shape": shape} | more
        entry = Entry(
            source="agv",
            status=status,
            at_ns=hour(at),
            location=location,
            item=item,
            quantity=quantity,
            **more,
        )
        with self.ledger.writing() as connection:
            entries.add(connection, entry, {"views": []}, pictures)
        return entry

    def passage(self, at, direction="in", status="identified", item="insulator", **more):
        return self.sweep("", at, status=status, item=item, kind="passage", direction=direction, **more)

    def enter(self, kind, at, location, code, quantity, to="", is_new=False):
        entry = Entry(kind, "clerk", "confirmed", hour(at), location, to, code=code, quantity=quantity)
        return manual_entries.enter(self.ledger, entry, is_new=is_new)

    def settle(self, entry, *what, by="controller", **more):
        return manual_entries.correct(
            self.ledger, entry.id, entry.revision, by, manual_entries.Correction(*what, **more)
        )

    def take(self, starts=0, ends=40, locations=(), name="January"):
        stock_takes.start(self.ledger, name, "controller", hour(starts), hour(ends), locations)

    def lines(self, name="January"):
        with self.ledger.reading() as connection:
            return stock_takes.lines_of(connection, stock_takes.find_take(connection, name))

    def findings(self):
        return [(a.location, a.item, a.expected, a.quantity, a.finding, a.final) for a in self.lines()]

    def stock(self, at=47):
        with self.ledger.reading() as connection:
            return {(row.location, row.item): row.quantity for row in holdings(connection, hour(at))}

    def cases(self):
        with self.ledger.reading() as connection:
            return open_cases(connection)

    def now(self, entry):
        with self.ledger.reading() as connection:
            return entries.one(connection, entry.id)
