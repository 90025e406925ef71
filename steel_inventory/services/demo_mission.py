"""The books of the demo's mission, and how its lines compare with the truth."""

from typing import Any

from steel_inventory.domain.classification import EMPTY
from steel_inventory.ledger.reconciliation.lines import Line
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import location_list, stock_takes, work
from steel_inventory.services.demo_report import DEMO, STOCK_TAKE, start_stock_take, truth_of
from steel_inventory.simulation.floor_plan import list_of
from steel_inventory.simulation.shelves import MISSION_SHELVES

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
    true = {name: (_CODES[it.item], it.count) for name, it in MISSION_SHELVES.items() if it.item != EMPTY}
    rows = [f"{name},{code},{count}" for name, (code, count) in (true | _WRONG_IN_THE_BOOK).items()]
    location_list.import_list(ledger, DEMO, list_of(MISSION_SHELVES))
    work.change_settings(ledger, DEMO, later_s=_LATER_SEC)
    start_stock_take(ledger, "\n".join(["location,item,quantity", *rows]).encode())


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
    wrong = sum(line.final and not _is_true(line) for line in report.lines)
    return (
        f"{closed} of {lines} lines ({100 * closed // lines} %) are final with no person. "
        f"Checked against the simulator's truth, {wrong} of those are wrong."
    )


def _is_true(line: Line) -> bool:
    shelf = MISSION_SHELVES[line.location]
    return line.difference == (shelf.count if line.item == _CODES.get(shelf.item) else 0) - line.expected
