"""Short commands, from the start of `steel-inventory` to its exit."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from speed_table.bench import ROOT, Bench, Row, medians_in_turn, seconds

_TURNS = 7
_COMMAND = "import sys; from steel_inventory.cli.main import main; sys.exit(main())"  # as pip's script does
_BOOK = "location,item,quantity\n" + "".join(f"A-{place},bars,100\n" for place in range(200))


def rows(bench: Bench) -> Iterator[Row]:
    bench.python("-m", "compileall", "-q", "steel_inventory")
    (book := bench.folder / "book.csv").write_text(_BOOK)
    ledgers = {ROOT: bench.folder / "now.db", bench.release: bench.folder / "then.db"}
    for checkout, ledger in ledgers.items():
        bench.python("-c", _COMMAND, "stock", "import", book, "--ledger", ledger, checkout=checkout)
    yield _row(bench, "a stock query", lambda checkout: ("stock", "list", "--ledger", ledgers[checkout]))
    photo = min((bench.data / "rebar/val").glob("*.jpg"))
    yield _row(bench, "a one-photo count", lambda _: ("count", photo, "--json"))


def _row(bench: Bench, work: str, arguments: Callable[[Path], tuple[object, ...]]) -> Row:
    runs = [
        partial(bench.python, "-c", _COMMAND, *arguments(each), checkout=each)
        for each in (ROOT, bench.release)
    ]
    now_sec, then_sec = medians_in_turn(_TURNS, *(partial(seconds, run) for run in runs))
    return Row(
        f"`steel-inventory`, from start to exit, for {work}",
        f"{now_sec:.2f} s: {now_sec / then_sec:.2f} times the release's {then_sec:.2f} s",
        "Half",
        now_sec <= then_sec / 2,
    )
