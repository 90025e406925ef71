"""What the site's people do, through the product's own services. They make no mistakes."""

import csv
import io
import time

import numpy as np

from benchmarks.warehouse import mix
from benchmarks.warehouse.goods import lessons_of
from benchmarks.warehouse.head import Head
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.roles import Actor, Role
from steel_inventory.domain.status import Status
from steel_inventory.ledger.evidence_limit import EvidenceLimit
from steel_inventory.ledger.importing.books import BookOptions
from steel_inventory.ledger.reconciliation.manual_entries import Correction, stated
from steel_inventory.perception.items.teaching import teach_sweep
from steel_inventory.services import books, location_list, records, reviews, stock_takes, upkeep, work

CONTROLLER = Actor("controller", Role.CONTROLLER)
_EVIDENCE_LIMIT = EvidenceLimit(20 * 10**9)  # all the pictures of a full run
_LATER_SEC = 5  # before a blocked aisle is tried again. Simulated time runs far faster than a real AGV.


def set_up_the_site(ledger, world):
    upkeep.prepare(ledger, for_practice=True)
    with ledger.writing() as connection:
        _EVIDENCE_LIMIT.save(connection)
    places = [(place.name, place.x_m, place.y_m, 90) for place in world.places.values()]
    location_list.import_list(ledger, CONTROLLER, _csv("location,x,y,heading", places))
    articles = [
        (each.code, each.item, *(each.section or ("", "")), mix.TOLERANCE_PERCENT[each.kind])
        for each in world.goods
    ]
    books.import_catalogue(ledger, CONTROLLER, _csv("code,item,shape,size_mm,tolerance_percent", articles))
    work.change_settings(ledger, CONTROLLER, later_s=_LATER_SEC)


def teach_the_goods(world, rig, classifier):
    random, head = np.random.default_rng([world.run.seed, 99]), Head(rig, [world.run.seed, 1])
    for goods in (each for each in world.goods if each.is_taught):
        for load in lessons_of(goods, random):
            pieces = None if goods.section else load.pieces
            teach_sweep(classifier, goods.item, head.sweep_of(load), pieces, by=CONTROLLER.name)


def start_the_stock_take(ledger, world):
    rows = [(place.name, *line) for place in world.places.values() for line in place.booked.items()]
    book = _csv("location,item,quantity", rows)
    books.import_book(ledger, CONTROLLER, book, "book.csv", time.time_ns(), BookOptions())
    stock_takes.start(ledger, CONTROLLER, world.name, None, None, [])


def answer_the_queue(ledger, world, stood_at):
    """A record is settled as its pictures show it, if they show this place as it still is."""
    for task in reviews.queue_of(ledger, world.name).tasks:
        if task.case and not task.is_outside:
            entry, place = task.case.entry, world.places[task.location]
            load = world.load_at(place)
            shows_it = stood_at.get(entry.id) == place.name and world.load_at(place, entry.stamp_ns) == load
            on_the_spot_ns = None if shows_it and entry.status is not Status.MANUAL_CHECK else time.time_ns()
            there = stated(load.goods and load.goods.code, load.pieces)
            records.settle(
                ledger, CONTROLLER, entry.id, entry.revision, Correction(there, stamp_ns=on_the_spot_ns)
            )
    for line in (line for line in stock_takes.report(ledger, world.name).lines if not line.final):
        stock = world.load_at(world.places[line.location]).stock
        code = line.item if line.is_of_a_code else next(iter(stock), None)
        counted = stated(code, stock.get(code, 0))
        records.enter(
            ledger, CONTROLLER, Inspection(Kind.COUNT, line.location, time.time_ns(), observations=counted)
        )


def _csv(header, rows):
    text = io.StringIO()
    csv.writer(text).writerows([header.split(","), *rows])
    return text.getvalue().encode()
