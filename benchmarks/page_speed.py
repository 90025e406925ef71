"""Time every page and API list on 1,000,000 inspections of 20,000 locations, while ten rigs write.

    python benchmarks/page_speed.py postgresql://USER@127.0.0.1/AN_EMPTY_DATABASE

An empty database is filled first, which takes a few minutes and 3 GB. Later runs use it again.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np
import psutil
from flask import Flask
from large_site import CLERK, RIGS, Site
from sqlalchemy import literal, select
from tqdm import tqdm

from steel_inventory.api.app import API_PREFIX, create_api
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.inspection import Kind
from steel_inventory.domain.roles import Role
from steel_inventory.domain.values import DAY_NS
from steel_inventory.domain.view import View
from steel_inventory.ledger.accounts import users
from steel_inventory.ledger.reconciliation import stock_takes
from steel_inventory.ledger.reconciliation.queue import Filter
from steel_inventory.ledger.storage import entries, pictures
from steel_inventory.ledger.storage.backup import is_empty
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.forwarding import forward
from steel_inventory.ledger.storage.schema.book_tables import book_lines, books
from steel_inventory.perception.bars.counter import BarCounter
from steel_inventory.services import accounts, count_lists, location_list
from steel_inventory.services import books as book_service
from steel_inventory.services.ledger_store import LedgerStore
from steel_inventory.services.stock_takes import sign
from steel_inventory.web.app import create_app

_WEEKS, _OTHERS_PER_LOCATION = 44, 0.138  # that makes 50 records a location
_PASSWORD = "only for this run"
_SIGNED, _RUNNING = "Signed", "Running"
_SWEEP_EVERY_SEC = 3.0  # for each rig, which is many times as often as a real one
_LIMIT_SEC = 1.0
# Requests beyond a route's plain one. Those that need a query have only these.
_QUERIES = {
    "/": ["", "show=all&page=50", "find=K-5", f"take={_SIGNED}"],
    "/takes/export.{ending}": ["", f"take={_SIGNED}"],
    "/reviews": ["", "zone=B&page=2"],
    "/lines": ["location={location}", f"location={{location}}&take={_SIGNED}"],
    "/history": ["location={location}", f"location={RIGS[0]}&page=20", ""],
    "/lists/{number}/count": ["location={stop}"],
    "/stock": ["", "totals"],
    "/fleet": ["", "find=K-500"],
    "/labels/print": ["locations=A-01*"],
    f"{API_PREFIX}/stock": ["", "limit=5000&offset=15000"],
    f"{API_PREFIX}/cycle-counts/preview": ["locations=500"],
    f"{API_PREFIX}/movements": ["", "offset=70000"],
    f"{API_PREFIX}/stock-takes/{{name}}/differences": ["", "all=true&limit=5000"],
}


def fill(ledger: Ledger, site: Site) -> None:
    """Each week has a book, a sweep of every location, counts, moves and passages. The last is not signed."""
    listed = (
        f"{each.name},{number % 100 * 1.5},{number // 100 * 4}" for number, each in enumerate(site.places)
    )
    location_list.import_list(ledger, CLERK, "\n".join(["location,x_m,y_m", *listed]).encode())
    site.import_catalogue(ledger)
    *earlier_ns, latest_ns = (time.time_ns() - (7 * week + 3) * DAY_NS for week in reversed(range(_WEEKS)))
    book_id = site.import_book(ledger, site.book(), latest_ns)
    for start_ns in tqdm([*earlier_ns, latest_ns], "filling", disable=None):
        with ledger.writing() as connection:
            if start_ns != latest_ns:
                _copy_book(connection, book_id, start_ns)
            site.add_sweeps(connection, start_ns, 2 * DAY_NS)
            site.add_other_records(
                connection, start_ns, 2 * DAY_NS, round(len(site.places) * _OTHERS_PER_LOCATION / 3)
            )
    with ledger.writing() as connection:
        connection.exec_driver_sql("ANALYZE")
        stock_takes.start(connection, _SIGNED, CLERK.name, earlier_ns[-1], latest_ns, ())
        stock_takes.start(connection, _RUNNING, CLERK.name, latest_ns, latest_ns + 365 * DAY_NS, ())
    sign(ledger, CLERK, _SIGNED)
    count_lists.hand_out(ledger, CLERK, _RUNNING, "counter", 500, Filter())
    users.set_password(ledger, CLERK.name, _PASSWORD, Role.ADMIN)


def _copy_book(connection: Any, book_id: str, as_of_ns: int) -> None:
    copy = {"id": str(uuid.uuid4()), "as_of_ns": as_of_ns, "imported_ns": as_of_ns}
    connection.execute(
        books.insert(), connection.execute(select(books).filter_by(id=book_id)).one()._asdict() | copy
    )
    lines = select(literal(copy["id"]), *list(book_lines.c)[1:]).where(book_lines.c.book_id == book_id)
    connection.execute(book_lines.insert().from_select(book_lines.c.keys(), lines))


@contextmanager
def rigs_writing(place: str, site: Site, folder: Path) -> Iterator[list[float]]:
    """Each stores its sweeps with a picture, and forwards them. It gives the time of each forwarding."""
    stopping, times_sec = threading.Event(), list[float]()
    color = np.random.default_rng(0).integers(0, 255, (270, 480, 3), np.uint8)

    def work(rig: str, store: LedgerStore) -> None:
        central = Ledger(place)
        while not stopping.wait(site.random.uniform(0, 2 * _SWEEP_EVERY_SEC)):
            sweep = site.sweep_of(site.random.choice(site.places), time.time_ns())
            store.finish(replace(sweep, rig=rig, views=(View.of("front", Frame(color)),)))
            start = time.perf_counter()
            forward(store.ledger, central)
            times_sec.append(time.perf_counter() - start)

    stores = [LedgerStore(folder / f"{rig}.db", rig) for rig in RIGS]
    with ThreadPoolExecutor(len(RIGS)) as threads:
        ends = threads.map(work, RIGS, stores)
        try:
            time.sleep(2 * _SWEEP_EVERY_SEC + 1)  # each has written once
            yield times_sec
        finally:
            stopping.set()
        list(ends)  # it raises what a rig met


@dataclass(frozen=True)
class Timing:
    status: int
    seconds: float
    server_sec: float  # of processor time, as is the database's
    database_sec: float


class Server:
    """`steel-inventory serve`, and a person who is logged in to it with a token in hand."""

    def __init__(self, place: str, token: str) -> None:
        command = [
            sys.executable,
            "-m",
            "steel_inventory.cli.main",
            "serve",
            "--port",
            "0",
            "--ledger",
            place,
        ]
        self.process = psutil.Popen(command, stderr=subprocess.PIPE, text=True)
        ports = (re.search(r"^Serving .*:(\d+)$", line) for line in self.process.stderr)
        self._port = int(next(filter(None, ports))[1])
        threading.Thread(target=sys.stderr.writelines, args=[self.process.stderr], daemon=True).start()
        self._headers = {
            "Authorization": f"Bearer {token}",
            "Content-Type": "application/x-www-form-urlencoded",
        }
        csrf_token = re.findall(r'name="csrf_token" value="(.*?)"', self._ask("/login")[1].decode())[0]
        self._ask("/login", urlencode({"name": CLERK.name, "password": _PASSWORD, "csrf_token": csrf_token}))

    def timed(self, path: str, backends: list[psutil.Process]) -> Timing:
        def clocks() -> Any:
            used = [sum(each.cpu_times()[:2]) for each in (self.process, *backends)]
            return np.array([time.perf_counter(), used[0], sum(used[1:])])

        before, (status, _) = clocks(), self._ask(path)
        return Timing(status, *(clocks() - before))

    def close(self) -> None:
        self.process.kill()
        self.process.wait()

    def _ask(self, path: str, form: str | None = None) -> tuple[int, bytes]:
        with closing(HTTPConnection("127.0.0.1", self._port)) as connection:
            connection.request("POST" if form else "GET", path, form, self._headers)
            response = connection.getresponse()
            if cookie := response.getheader("Set-Cookie"):
                self._headers["Cookie"] = cookie.partition(";")[0]
            return response.status, response.read()


def paths(ledger: Ledger, site: Site) -> Iterator[str]:
    """Every GET route of the page and the API. One whose argument has no example here stops the run."""
    with ledger.reading() as connection:
        sweep = entries.newest(connection, entries.COLUMNS.kind == Kind.SWEEP, limit=1)[0].id
        picture = pictures.names(connection, sweep)[0]
    examples = {"record": sweep, "record_id": sweep, "location": site.places[7].name, "rig": RIGS[0]}
    examples |= {"book": book_service.every_book(ledger)[0].book.id, "filename": "page.css", "key": "none"}
    examples |= {"model_hash": "0" * 64, "reference_id": "0" * 16}  # the site has none of its own
    examples |= {"number": "1", "stop": count_lists.walk(ledger, 1).stops[0].location}
    for route, choices in _routes(
        {"": create_app(ledger, BarCounter.load()), API_PREFIX: create_api(ledger, 1)}
    ):
        name = picture if "{record" in route else _SIGNED if "post" in route else _RUNNING
        for choice in choices:
            for query in _QUERIES.get(route, [""]):
                yield f"{route}?{query}".rstrip("?").format(**examples | {"name": name} | choice)


def _routes(apps: dict[str, Flask]) -> Iterator[tuple[str, list[dict[str, str]]]]:
    """Each as a format string, with the values that it lists for an argument."""
    for prefix, app in apps.items():
        for rule in (rule for rule in app.url_map.iter_rules() if "GET" in (rule.methods or ())):
            listed = re.findall(r"<any\((.*?)\):(\w+)>", rule.rule)
            choices = [{name: value} for values, name in listed for value in values.split(", ")]
            yield prefix + re.sub(r"<(?:[^>]*:)?(\w+)>", r"{\1}", rule.rule), choices or [{}]


def _backends(ledger: Ledger) -> list[psutil.Process]:
    """The database's processes, if it is a PostgreSQL on this computer."""
    if ledger.file or "@127.0.0.1" not in ledger.name:
        return []
    with ledger.reading() as connection:
        serving = (
            "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND usename IS NOT NULL"
        )
        return [psutil.Process(pid) for (pid,) in connection.exec_driver_sql(serving)]


def slow_paths(server: Server, ledger: Ledger, wanted: Iterable[str], times: int) -> Iterator[str]:
    """It prints each one's time as it goes."""
    print(f"Seconds for the slowest of {times} requests, and its processor time:")
    print("  time server database status")
    for path in wanted:
        worst = max((server.timed(path, _backends(ledger)) for _ in range(times)), key=lambda t: t.seconds)
        shown = f"{worst.seconds:6.2f}{worst.server_sec:7.2f}{worst.database_sec:9.2f}"
        print(f"{shown}{worst.status:7}  {path}", flush=True)
        if worst.seconds > _LIMIT_SEC or worst.status >= 500:
            yield path


def measure(place: str, ledger: Ledger, site: Site, only: re.Pattern[str], times: int) -> bool:
    """Whether all were quick enough."""
    start, token = time.perf_counter(), accounts.add_token(ledger, CLERK, uuid.uuid4().hex, Role.CONTROLLER)
    with closing(Server(place, token)) as server, tempfile.TemporaryDirectory() as folder:
        ready_sec, used_sec = time.perf_counter() - start, sum(server.process.cpu_times()[:2])
        print(f"The server is ready after {ready_sec:.1f} s, with {used_sec:.1f} s of processor time.")
        with rigs_writing(place, site, Path(folder)) as forwardings_sec:
            too_slow = list(slow_paths(server, ledger, filter(only.search, paths(ledger, site)), times))
        memory_mb = server.process.memory_info().rss / 1e6
    with ledger.reading() as connection:
        print(f"The ledger has {entries.count(connection):,} records, and the server {memory_mb:.0f} MB.")
    print(f"The rigs forwarded {len(forwardings_sec)} sweeps, the slowest in {max(forwardings_sec):.2f} s.")
    print(f"Over {_LIMIT_SEC:g} s, or failed: {', '.join(too_slow) or 'none'}")
    return not too_slow


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("ledger", help="a database of its own, since the benchmark writes to it")
    parser.add_argument("--locations", type=int, default=20_000, help="each gets 50 records")
    parser.add_argument("--only", type=re.compile, default="", help="a pattern for the paths to time")
    parser.add_argument("--times", type=int, default=3, help="how often to ask for each")
    arguments = parser.parse_args()
    ledger, site = Ledger(arguments.ledger), Site(arguments.locations)
    with ledger.reading() as connection:
        is_unused, names = is_empty(connection), [each.name for each in stock_takes.not_cancelled(connection)]
    if is_unused:
        fill(ledger, site)
    elif names != [_RUNNING, _SIGNED]:
        parser.error(f"{ledger.name} is neither empty nor one that this benchmark has filled")
    return 0 if measure(arguments.ledger, ledger, site, arguments.only, arguments.times) else 1


if __name__ == "__main__":
    sys.exit(main())
