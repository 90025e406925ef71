"""Short commands, from the start of `steel-inventory` to its exit."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from speed_table.bench import ROOT, Bench, Row, medians_in_turn, seconds

_TURNS = 15
_SCRIPT = "import sys; from steel_inventory.cli.main import {0}; sys.exit({0}())"  # as pip writes it
_BOOK = "location,item,quantity\n" + "".join(f"A-{place},bars,100\n" for place in range(200))


def rows(bench: Bench) -> Iterator[Row]:
    bench.python("-m", "compileall", "-q", "steel_inventory")
    (book := bench.folder / "book.csv").write_text(_BOOK)
    ledgers = {ROOT: bench.folder / "now.db", bench.release: bench.folder / "then.db"}
    for checkout, ledger in ledgers.items():
        _run(bench, checkout, "stock", "import", book, "--ledger", ledger)
    yield _row(bench, "a stock query", lambda checkout: ("stock", "list", "--ledger", ledgers[checkout]))
    photo = min((bench.data / "rebar/val").glob("*.jpg"))
    yield _row(bench, "a one-photo count", lambda _: ("count", photo, "--json"))


def _run(bench: Bench, checkout: Path, *arguments: object) -> None:
    entry_point = "run" if checkout == ROOT else "main"
    bench.python("-c", _SCRIPT.format(entry_point), *arguments, checkout=checkout)


def _row(bench: Bench, work: str, arguments: Callable[[Path], tuple[object, ...]]) -> Row:
    runs = [partial(_run, bench, each, *arguments(each)) for each in (ROOT, bench.release)]
    now_sec, then_sec = medians_in_turn(_TURNS, *(partial(seconds, run) for run in runs))
    return Row(
        f"`steel-inventory`, from start to exit, for {work}",
        f"{now_sec:.2f} s: {now_sec / then_sec:.2f} times the release's {then_sec:.2f} s",
        "Half",
        now_sec <= then_sec / 2,
    )
