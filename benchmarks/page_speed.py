"""How long the page takes on a ledger of 100,000 inspections."""

import random
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from steel_inventory.domain.inspection import Direction, Inspection, Kind
from steel_inventory.domain.observation import Basis, Observation, Quantity
from steel_inventory.domain.roles import Actor
from steel_inventory.domain.status import Status
from steel_inventory.domain.values import DAY_NS
from steel_inventory.ledger.accounts import users
from steel_inventory.ledger.importing.books import BookOptions
from steel_inventory.ledger.reconciliation import stock_takes
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.entries import standing_row
from steel_inventory.ledger.storage.schema import record_tables
from steel_inventory.perception.bars.counter import BarCounter
from steel_inventory.services.books import import_book
from steel_inventory.web.app import create_app

_LOCATIONS, _WEEKS, _PASSAGES = 2000, 35, 30_000
_PASSWORD = "only for this run"


def fill(ledger: Ledger) -> None:
    """A weekly book and sweep of every location, one in ten of them doubtful or different, and a gateway."""
    rng, now = random.Random(0), time.time_ns()
    book = "location,item,quantity\n" + "".join(f"L{place},bars,100\n" for place in range(_LOCATIONS))
    made = []
    for start in (now - (7 * week + 3) * DAY_NS for week in range(_WEEKS)):
        import_book(
            ledger, Actor.at_the_command_line("clerk"), book.encode(), "book.csv", start, BookOptions()
        )
        for place in range(_LOCATIONS):
            status, pieces = rng.choices([("counted", 100), ("review", 100), ("counted", 98)], [18, 1, 1])[0]
            bars = Observation("bars", Quantity.exactly(pieces, Basis.SEEN))
            stamp_ns = start + rng.randrange(DAY_NS)
            made.append(Inspection(Kind.SWEEP, f"L{place}", stamp_ns, "agv", Status(status), (bars,)))
    passage = Inspection(
        Kind.PASSAGE, "", 0, "gate", Status.IDENTIFIED, (Observation("insulator"),), direction=Direction.IN
    )
    for number in range(_PASSAGES):
        made.append(replace(passage, id=str(number), stamp_ns=now - rng.randrange(7 * _WEEKS * DAY_NS)))
    unsettled = {"revision": 0, "settled_by": "", "entered_ns": now, "received_ns": now}
    rows = [standing_row(inspection) | unsettled for inspection in made]
    with ledger.writing() as connection:
        connection.execute(
            record_tables.records.insert(), [{"id": row["id"], "content": row["content"]} for row in rows]
        )
        connection.execute(record_tables.entries.insert(), rows)
        stock_takes.start(connection, "This week", "clerk", now - 3 * DAY_NS, None, ())


def page(folder: Path) -> Iterator[tuple[str, str]]:
    fill(ledger := Ledger(folder / "stock.db"))
    users.set_password(ledger, "clerk", _PASSWORD)
    app = create_app(ledger, BarCounter.load())
    app.config["WTF_CSRF_ENABLED"] = False
    client = app.test_client()
    client.post("/login", data={"name": "clerk", "password": _PASSWORD})
    times = []
    for name, path in (
        ("stock-take", "/"),
        ("queue", "/reviews"),
        ("next case", "/reviews/next"),
        ("line", "/lines?location=L7"),
        ("stock", "/stock"),
        ("history", "/history?location=L7"),
    ):
        assert client.get(path).status_code in (200, 302)
        start = time.process_time()
        client.get(path)
        times.append(f"{name} {time.process_time() - start:.2f} s")
    yield f"The page, with 100,000 inspections of {_LOCATIONS:,} locations", ", ".join(times)
