"""Run by the code of release 0.1: fill the ledger named by the first argument, and print its answers."""

import hashlib
import json
import sys
import time

import numpy as np

from steel_inventory.classifying.result import Classification
from steel_inventory.counting.area import CountingArea
from steel_inventory.counting.result import Bar, BarCount, Bundle, Region
from steel_inventory.files import jpeg
from steel_inventory.frames import Frame
from steel_inventory.inspection.ledger_store import LedgerStore, entry_of, with_evidence
from steel_inventory.inspection.report import as_row
from steel_inventory.inspection.result import Inspection, Subject
from steel_inventory.inspection.view import Finding, Task, View
from steel_inventory.ledger import entries, exports, people, schema, stock, takes, users
from steel_inventory.ledger.books import BookOptions, import_book
from steel_inventory.ledger.catalogue import import_catalogue
from steel_inventory.ledger.database import Ledger
from steel_inventory.ledger.entries import Entry
from steel_inventory.ledger.reviews import open_cases
from steel_inventory.quality.gate import GateLimits, judge

CATALOGUE = b"code,item,shape,size_mm\nR12,bars,round,12\n0042,insulator,,\nBAND,brace_band,,\n"
BOOK = b"location,item,quantity\nA,R12,5\nB,R12,9\nC,0042,7\nD,R12,4\nE,R12,6\nLorry,R12,60\nF,R12,5\n"
NOW = time.time_ns()
PICTURE = np.random.default_rng(0).integers(60, 200, (60, 80, 3), np.uint8)
ledger = Ledger(sys.argv[1])


def hour(hours):
    return NOW - round((48 - hours) * 3600e9)


def finding(item, bars=0, doubts=()):
    frame = Frame(PICTURE, stamp_ns=7)
    view = View("front", frame, judge(PICTURE, GateLimits(max_brisque=1000, max_edge_width=100)))
    answer = Classification("identified", item, {item: 0.97, "unknown": 0.03}, (), False, "c1a55")
    ends = tuple(Bar(10.0 + 6 * n, 20.0, 6.0, 0.9, False, 0, 6.0) for n in range(bars))
    bundles = (Bundle(bars, "round", Region(5, 5, 70, 30), 12.2, 1.3),)
    count = BarCount("review" if doubts else "counted", doubts, "round", ends, (), "ba75", bundles)
    return Finding(view, answer, count if bars else None, Task(CountingArea() if bars else None))


def by_a_rig(kind, location, at, findings, failures=(), direction=""):
    inspection = Inspection.of(Subject(kind, location, hour(at), direction), findings, failures)
    with ledger.writing() as connection:
        entries.add(connection, entry_of(inspection, "agv"), *with_evidence(inspection))
        connection.execute(schema.outbox.insert().values(record_id=inspection.subject.id))
    return inspection


def photo(at, bars, earlier_count):
    view = {"camera": "photo", "picture": "photo.jpg", "area": CountingArea().model_dump(mode="json")}
    view["bars"] = as_row(Inspection.of(Subject("frame"), [finding("bars", bars)]))["views"][0]["bars"]
    draft = Entry("photo", "yard", "draft", hour(at), item="bars", quantity=bars, shape="round")
    with ledger.entering() as connection:
        entries.add(connection, draft, {"views": [view]}, {"photo.jpg": jpeg(PICTURE)})
    markers = [[10.0 + 2 * n, 20.0, 6.0, 6.0] for n in range(bars)]
    said = people.Correction(
        "R12", bars, "Lorry", earlier_count=earlier_count, markers=markers, shape="round"
    )
    return people.correct(ledger, draft.id, 0, "yard", said).id


import_catalogue(ledger, CATALOGUE, "clerk")
import_book(ledger, BOOK, "book.csv", "clerk", hour(0), BookOptions())
users.set_password(ledger, "controller", "long enough")
takes.start(ledger, "Signed", "controller", hour(0), hour(10), ())
takes.start(ledger, "Open", "controller", hour(0), hour(100), ())

sweep = by_a_rig("sweep", "A", 1, [finding("bars", 5)])
doubtful = by_a_rig("sweep", "B", 1, [finding("bars", 8, ("doubtful bars: 1",))]).subject.id
people.correct(ledger, doubtful, 0, "controller", people.Correction("R12", 10, note="first try"))
people.correct(ledger, doubtful, 1, "controller", people.Correction("R12", 9))
by_a_rig("sweep", "C", 1, [finding("insulator"), finding("brace_band")])
by_a_rig("sweep", "D", 1, [], ["front: too dark"])
by_a_rig("sweep", "E", 1, [finding("empty")])
mixed = by_a_rig("sweep", "F", 1, [finding("insulator", 5)]).subject.id
voided = by_a_rig("sweep", "A", 2, [finding("bars", 3, ("doubtful bars: 2",))]).subject.id
people.correct(ledger, voided, 0, "controller", people.Correction(void=True))
photos = [photo(3, 20, "ask"), photo(3.1, 25, "add"), photo(3.2, 15, "add")]
by_a_rig("passage", "gate", 4, [finding("insulator")], direction="in")
placed = by_a_rig("passage", "gate", 5, [finding("insulator")], direction="out").subject.id
people.correct(ledger, placed, 0, "clerk", people.Correction("0042", 1, "C"))
people.enter(ledger, Entry("move", "clerk", "confirmed", hour(6), "B", "A", code="R12", quantity=2), "a note")
takes.sign(ledger, "Signed", "controller")
people.enter(ledger, Entry("count", "clerk", "confirmed", hour(20), "D", code="", quantity=0))
store = LedgerStore.__new__(LedgerStore)
store.ledger, store._rig = ledger, "agv"
store.begin(Subject("sweep", "G", hour(30)))

with ledger.reading() as connection:
    signed = takes.find_take(connection, "Signed")
    answers = {
        "lines": {
            take.name: [exports.as_row(line) for line in takes.lines_of(connection, take)]
            for take in takes.every_take(connection)
        },
        "exports": {
            ending: hashlib.sha256(takes.export(connection, signed, ending)).hexdigest()
            for ending in ("csv", "xlsx")
        },
        "stock": [[row.location, row.item, row.quantity] for row in stock.holdings(connection, hour(47))],
        "cases": sorted(case.entry.id for case in open_cases(connection)),
        "pictures": {
            f"{entry.id}/{name}": hashlib.sha256(entries.picture(connection, entry.id, name)).hexdigest()
            for entry in entries.find(connection)
            for name in entries.picture_names(connection, entry.id)
        },
        "waiting": len(connection.execute(schema.outbox.select()).all()),
        "sweep": as_row(sweep),
        "records": {"doubtful": doubtful, "mixed": mixed, "photos": photos},
        "at_ns": hour(47),
    }
print(json.dumps(answers))
