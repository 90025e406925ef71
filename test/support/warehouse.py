"""Filling a ledger. Moments are hours after a morning two days ago."""

import time

from steel_inventory.domain.inspection import Direction, Inspection, Kind
from steel_inventory.domain.observation import Basis, Observation, Quantity
from steel_inventory.domain.reasons.base import sentences
from steel_inventory.domain.roles import Actor
from steel_inventory.domain.site_clock import SiteClock
from steel_inventory.domain.status import Status
from steel_inventory.ledger.importing.books import BookOptions
from steel_inventory.ledger.reconciliation.further_bundles import EarlierCount
from steel_inventory.ledger.reconciliation.manual_entries import Correction, stated
from steel_inventory.ledger.storage import entries
from steel_inventory.services import books, records, reviews, stock, stock_takes

_MORNING_NS = (time.time_ns() // (60 * 10**9) - 48 * 60) * 60 * 10**9
CLERK, CONTROLLER = Actor.at_the_command_line("clerk"), Actor.at_the_command_line("controller")
CATALOGUE = """code,item,shape,size_mm,length_m,kg_per_piece,pieces_per_box,pieces_per_passage
R12,bars,round,12,6,,,
R25,bars,round,25,12,,,
S20,bars,square,20,6,,,
0042,insulator,,,,1.5,6,
BAND,brace_band,,,,,50,50
"""


def hour(hours):
    return _MORNING_NS + round(hours * 3600e9)


def now_in_hours():
    return (time.time_ns() - _MORNING_NS) / 3600e9


def typed(hours):
    return SiteClock().shown(hour(hours))


def observed(quantity, item="bars", status="counted", between=None, **more):
    basis = {"counted": Basis.SEEN, "estimated": Basis.ESTIMATED}.get(status, Basis.SUGGESTED)
    number = None if quantity is None else Quantity(quantity, *(between or (quantity, quantity)), basis)
    return Observation(item, number, **{"shape": "round" if item == "bars" and quantity else None} | more)


class Warehouse:
    def __init__(self, ledger, catalogue=CATALOGUE):
        self.ledger = ledger
        if catalogue:
            books.import_catalogue(ledger, CLERK, catalogue.encode())

    def book(self, *lines, at=0, **options):
        content = "\n".join(["location,item,quantity,unit", *lines]).encode()
        books.import_book(self.ledger, CLERK, content, "book.csv", hour(at), BookOptions(**options))

    def look(self, location, at, *observations, status="counted", kind="sweep", pictures=None, **more):
        more = {"location_read": location} | more
        inspection = Inspection(Kind(kind), location, hour(at), "agv", Status(status), observations, **more)
        with self.ledger.writing() as connection:
            return entries.add(connection, inspection, pictures)

    def sweep(self, location, at, quantity=None, status="counted", item="bars", **more):
        of_the_load = {
            name: more.pop(name)
            for name in ("shape", "size_mm", "size_uncertainty_mm", "between", "labels")
            if name in more
        }
        is_nothing = status == "empty" or (item is None and status != "unknown")
        observations = [] if is_nothing else [observed(quantity, item, status, **of_the_load)]
        return self.look(location, at, *observations, status=status, **more)

    def passage(self, at, direction="in", status="identified", item="insulator", **more):
        return self.sweep(
            "", at, status=status, item=item, kind="passage", direction=Direction(direction), **more
        )

    def enter(self, kind, at, location, code, quantity, to="", is_new=False, by=CLERK, seen_ns=None):
        said = Inspection(Kind(kind), location, hour(at), observations=stated(code, quantity), to_location=to)
        return records.enter(self.ledger, by, said, is_new, seen_ns)

    def settle(
        self, entry, code=None, quantity=None, location="", by="controller", earlier_count="ask", **more
    ):
        observations = () if more.get("void") else stated(code, quantity)
        correction = Correction(observations, location, earlier_count=EarlierCount(earlier_count), **more)
        return records.settle(
            self.ledger, Actor.at_the_command_line(by), entry.id, entry.revision, correction
        )

    def take(self, starts=0, ends=40, locations=(), name="January"):
        stock_takes.start(self.ledger, CONTROLLER, name, typed(starts), typed(ends), locations)

    def lines(self, name="January"):
        return stock_takes.report(self.ledger, name).lines

    def findings(self):
        return [(a.location, a.item, a.expected, a.quantity, a.finding, a.final) for a in self.lines()]

    def stock(self, at=47):
        return {
            (row.location, row.item): row.quantity for row in stock.stock_at(self.ledger, hour(at)).holdings
        }

    def cases(self):
        return reviews.open_cases(self.ledger)

    def queue(self, name="January"):
        return reviews.queue_of(self.ledger, name).tasks

    def remarks(self, entry):
        return sentences(records.remarks(self.ledger, entry))

    def left_out(self, name="January"):
        return [
            (each.entry.id, each.reason.cause.code) for each in stock_takes.report(self.ledger, name).left_out
        ]

    def now(self, entry):
        return records.open_record(self.ledger, entry.id).entry
