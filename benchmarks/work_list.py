"""Time the work list's calls on small and large sites, and measure its route.

    python benchmarks/work_list.py [postgresql://USER@127.0.0.1/A_SCRATCH_DATABASE]

Without a URL it uses SQLite. A PostgreSQL database is emptied for each size, so it must start empty.
"""

import argparse
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

import numpy as np
from sqlalchemy import text

from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.locations import Location
from steel_inventory.domain.observation import Basis, Observation, Quantity
from steel_inventory.domain.record_json import to_json
from steel_inventory.domain.roles import Actor
from steel_inventory.domain.status import Status
from steel_inventory.domain.visits import VisitOutcome
from steel_inventory.ledger import locations
from steel_inventory.ledger.importing.books import BookOptions
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.backup import is_empty
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.schema import record_tables
from steel_inventory.services import books, stock_takes, work

_SIZES, _RIGS, _TIMED_VISITS = (2_000, 20_000), ("agv1", "agv2", "agv3", "agv4"), 160
_BAYS, _LEVELS, _BAY_M, _AISLES_APART_M = 25, 2, 1.5, 4.0
_CLERK = Actor.at_the_command_line("clerk")
_Answer = TypeVar("_Answer")


def racks(size: int) -> list[Location]:
    """Both sides of each aisle have two levels."""
    return [
        Location(
            f"{aisle}{side}-{bay}-{level}", "", aisle * _AISLES_APART_M, bay * _BAY_M, "", heading, level
        )
        for aisle in range(size // (2 * _BAYS * _LEVELS))
        for side, heading in (("L", 90), ("R", -90))
        for bay in range(_BAYS)
        for level in range(_LEVELS)
    ]


def sweep(location: str, rig: str, pieces: int, serial: int) -> Inspection:
    """Every load has a serial label, which is the most work."""
    load = Observation(
        "bars", Quantity.exactly(pieces, Basis.SEEN), labels=(f"(01)04012345678901(21){serial}",)
    )
    return Inspection(
        Kind.SWEEP, location, time.time_ns(), rig, Status.COUNTED, (load,), location_read=location
    )


def start_stock_take(ledger: Ledger, listed: Sequence[Location]) -> None:
    books.import_catalogue(ledger, _CLERK, b"code,item\nR12,bars")
    with ledger.entering() as connection:
        locations.replace_list(connection, listed)
    book = "location,item,quantity,unit\n" + "\n".join(f"{each.name},R12,50,pcs" for each in listed)
    books.import_book(ledger, _CLERK, book.encode(), "book.csv", time.time_ns() - 10**12, BookOptions())
    stock_takes.start(ledger, _CLERK, "Timed", None, None, [])


def see_already(ledger: Ledger, listed: Sequence[Location]) -> None:
    sweeps = [sweep(each.name, "earlier", 50, serial) for serial, each in enumerate(listed)]
    stored = {"revision": 0, "settled_by": "", "entered_ns": 0, "received_ns": 0}
    with ledger.writing() as connection:
        connection.execute(
            record_tables.records.insert(), [{"id": a.id, "content": to_json(a)} for a in sweeps]
        )
        connection.execute(record_tables.entries.insert(), [entries.standing_row(a) | stored for a in sweeps])


def time_calls(ledger: Ledger, size: int) -> None:
    """Half of the site has been seen, and one look in ten differs."""
    listed, chance, seconds = racks(size), random.Random(0), defaultdict(list)
    serials = {each.name: serial for serial, each in enumerate(listed)}

    def timed(name: str, call: Callable[..., _Answer], *arguments: object) -> _Answer:
        began, began_cpu = time.perf_counter(), time.process_time()
        answer = call(ledger, *arguments)
        seconds[name].append((time.perf_counter() - began, time.process_time() - began_cpu))
        return answer

    start_stock_take(ledger, listed)
    timed("the first call, which lays the list out", work.progress)
    see_already(ledger, listed[: size // 2])
    timed("catching up with half of the site at once", work.progress)
    for _ in range(_TIMED_VISITS // len(_RIGS)):
        for visit in [timed("take the next visit", work.take_next, rig).visit for rig in _RIGS]:
            assert visit
            timed("renew", work.renew, visit.id)
            record = sweep(
                visit.location, visit.rig, 48 if chance.random() < 0.1 else 50, serials[visit.location]
            )
            with ledger.writing(alone=False) as connection:
                entries.add(connection, record)
            timed("report", work.finish, visit.id, VisitOutcome.SEEN, record.id)
    for _ in range(5):
        timed("progress", work.progress)
    with closing(Ledger(ledger.name)) as afresh:
        timed("the whole stock-take, for comparison", lambda _: stock_takes.report(afresh, "Timed"))
    for name, each in seconds.items():
        clock_ms, processor_ms = 1000 * np.array(each).T
        median, nearly_all = np.percentile(clock_ms, (50, 95))
        spent = f"median {median:5.0f}, 95 % within {nearly_all:5.0f}, CPU {np.median(processor_ms):5.0f}"
        print(f"{size:6} locations  {name:42} in ms: {spent}")


def driven_m(route: Sequence[Location]) -> float:
    """An aisle can be left only at its two ends."""
    near_end_m, far_end_m = -2.0, _BAYS * _BAY_M + 0.5
    total_m = 0.0
    for (x, y), (to_x, to_y) in pairwise((each.x_m or 0, each.y_m or 0) for each in route):
        round_an_end_m = min(abs(y - end) + abs(to_y - end) for end in (near_end_m, far_end_m))
        total_m += abs(y - to_y) if x == to_x else abs(x - to_x) + round_an_end_m
    return total_m


def measure_route(ledger: Ledger) -> None:
    listed = {each.name: each for each in racks(400)}
    start_stock_take(ledger, list(listed.values()))
    routes, working = {rig: list[Location]() for rig in _RIGS[:2]}, list(_RIGS[:2])
    while working:
        for rig, visit in [(rig, work.take_next(ledger, rig).visit) for rig in working]:
            if visit is None:
                working.remove(rig)
                continue
            routes[rig].append(listed[visit.location])
            with ledger.writing() as connection:
                record = entries.add(
                    connection, sweep(visit.location, rig, 50, list(listed).index(visit.location))
                )
            work.finish(ledger, visit.id, VisitOutcome.SEEN, record.id)
    by_name = list(listed.values())
    ours_m = sum(map(driven_m, routes.values()))
    halves_m = driven_m(by_name[:200]) + driven_m(by_name[200:])
    least_m = 4 * (_BAYS - 1) * _BAY_M
    print(
        f"Two rigs, 400 locations: {ours_m:.0f} m. By name: {halves_m:.0f} m. Each aisle once: {least_m} m."
    )


@contextmanager
def empty_ledger(url: str | None) -> Iterator[Ledger]:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Ledger(url or Path(folder) / "ledger.db")) as ledger,
    ):
        with ledger.reading() as connection:
            if not is_empty(connection):
                raise SystemExit(f"{ledger.name} is not empty")
        try:
            yield ledger
        finally:
            if url:
                with ledger.writing() as connection:
                    connection.execute(text("DROP SCHEMA public CASCADE; CREATE SCHEMA public"))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("url", nargs="?")
    url = parser.parse_args().url
    for size in _SIZES:
        with empty_ledger(url) as ledger:
            time_calls(ledger, size)
    with empty_ledger(None) as ledger:
        measure_route(ledger)


if __name__ == "__main__":
    main()
