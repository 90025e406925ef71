"""Signing a stock-take, beside the import of its book."""

import threading
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from large_site import CLERK, Site

from speed_table.bench import Bench, Row, seconds
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.values import DAY_NS
from steel_inventory.ledger.reconciliation import stock_takes
from steel_inventory.ledger.reconciliation.manual_entries import stated
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import records
from steel_inventory.services.stock_takes import sign

_TIMES_THE_IMPORT = 2
_WRITE_EVERY_SEC = 0.25


def rows(bench: Bench) -> Iterator[Row]:
    for lines in (25_000, 250_000):
        yield signing(bench.folder / f"{lines}.db", lines)


def signing(place: Path | str, lines: int) -> Row:
    """Every location has been swept. The signer starts with nothing in memory, as the command does."""
    site, start_ns = Site(lines), time.time_ns() - 2 * DAY_NS
    with closing(Ledger(place)) as ledger:
        site.import_catalogue(ledger)
        book = site.book()
        import_sec = seconds(lambda: site.import_book(ledger, book, start_ns))
        with ledger.writing() as connection:
            stock_takes.start(connection, "All", CLERK.name, start_ns, None, ())
            site.add_sweeps(connection, start_ns, DAY_NS)

    is_signed, waits_sec = threading.Event(), list[float]()
    with closing(Ledger(place)) as signer, closing(Ledger(place)) as others:
        writing = threading.Thread(target=_keep_writing, args=(others, site, is_signed, waits_sec))
        writing.start()
        signing_sec = seconds(lambda: sign(signer, CLERK, "All"))
        is_signed.set()
        writing.join()
    ratio = signing_sec / import_sec
    measured = (
        f"{signing_sec:.1f} s: {ratio:.1f} times their import ({import_sec:.1f} s). "
        f"{len(waits_sec)} writes meanwhile, the slowest {max(waits_sec):.1f} s"
    )
    return Row(f"Signing {lines:,} lines", measured, "2 times their import", ratio <= _TIMES_THE_IMPORT)


def _keep_writing(ledger: Ledger, site: Site, is_signed: threading.Event, waits_sec: list[float]) -> None:
    """A person and a rig, in turn."""
    place = site.places[0]

    def count() -> None:
        counted = Inspection(Kind.COUNT, place.name, time.time_ns(), observations=stated(place.code, 1))
        records.enter(ledger, CLERK, counted)

    def sweep() -> None:
        with ledger.writing(alone=False) as connection:
            entries.add(connection, site.sweep_of(place, time.time_ns()))

    while not is_signed.wait(_WRITE_EVERY_SEC):
        waits_sec += [seconds(count), seconds(sweep)]
