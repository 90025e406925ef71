"""The books of the demo's mission, and how its lines compare with the truth."""

from collections.abc import Iterable
from typing import Any

from steel_inventory.domain.classification import EMPTY
from steel_inventory.ledger.reconciliation.lines import Line
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import location_list, stock_takes, work
from steel_inventory.services.demo_report import DEMO, STOCK_TAKE, start_stock_take, truth_of
from steel_inventory.simulation.floor_plan import list_of
from steel_inventory.simulation.shelves import MISSION_SHELVES, shelf_at

FAULTS = ("misparked_once:D1-06", "blocked_once:E1-04")
_CODES = {
    "bars": "BAR-R",
    "insulator": "INS-PIN",
    "brace_band": "BAND-150",
    "carton": "CTN-20",
    "nut": "NUT-64",
}
_WRONG_IN_THE_BOOK = {
    "D1-08": ("BAR-R", 94),
    "D2-05": ("INS-PIN", 12),
    "E1-08": ("BAND-150", 30),
    "E2-06": ("BAND-150", 2),
}
_LATER_SEC = 5  # a site would give a blocked aisle some minutes


def start_mission_stock_take(ledger: Ledger) -> None:
    location_list.import_list(ledger, DEMO, list_of(MISSION_SHELVES))
    work.change_settings(ledger, DEMO, later_s=_LATER_SEC)
    start_stock_take(ledger, book_of(MISSION_SHELVES, _WRONG_IN_THE_BOOK))


def book_of(locations: Iterable[str], wrong: dict[str, tuple[str, int]]) -> bytes:
    """It is right, but for the codes and quantities in `wrong`."""
    shelves = {name: shelf_at(name) for name in locations}
    true = {name: (_CODES[shelf.item], shelf.count) for name, shelf in shelves.items() if shelf.item != EMPTY}
    rows = [f"{name},{code},{count}" for name, (code, count) in (true | wrong).items()]
    return "\n".join(["location,item,quantity", *rows]).encode()


def mission_table(ledger: Ledger) -> list[dict[str, Any]]:
    looks = {place.location: place.looks for place in work.places(ledger, STOCK_TAKE)}
    return [
        {
            "location": line.location,
            "really holds": truth_of(MISSION_SHELVES[line.location]),
            "book": f"{line.expected} {line.item}" if line.item else "",
            "found": line.quantity,
            "looks": looks[line.location],
            "finding": line.finding,
            "final": line.final,
            "why not": "" if line.final or not line.reasons else line.reasons[0].sentence,
        }
        for line in stock_takes.report(ledger, STOCK_TAKE).lines
    ]


def mission_summary(ledger: Ledger) -> str:
    report = stock_takes.report(ledger, STOCK_TAKE)
    closed, lines = report.closed_by_rigs, len(report.lines)
    wrong = sum(line.final and not is_true(line) for line in report.lines)
    return (
        f"{closed} of {lines} lines ({100 * closed // lines} %) are final with no person. "
        f"Checked against the simulator's truth, {wrong} of those are wrong."
    )


def is_true(line: Line) -> bool:
    """Of a final line: its difference is the real one or, for an estimate, its range has the real number."""
    shelf = shelf_at(line.location)
    really = shelf.count if line.item == _CODES.get(shelf.item) else 0
    if line.low is not None and line.high is not None:
        return line.low <= really <= line.high
    return line.difference == really - line.expected
