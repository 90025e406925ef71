"""Working through the queue or a count list. Where a person is travels in the page's address."""

from typing import Any

from flask import flash, request, url_for

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.reconciliation.queue import Filter, Need, Position, Task
from steel_inventory.ledger.storage.entries import Entry
from steel_inventory.services import records
from steel_inventory.web.context import as_whole_number, ledger

_OF_THE_QUEUE = ("take", "zone", "reason", "size", "agreeing")
_OF_THE_WAY = (*_OF_THE_QUEUE, "position", "list", "location", "item")


def queue_filter() -> Filter:
    given = request.values
    if (reason := given.get("reason")) and reason not in list(Need):
        raise InputError(f"the reason must be one of {', '.join(Need)}")
    at_least = as_whole_number("size", given.get("size", "")) or 0
    return Filter(
        given.get("zone") or None, Need(reason) if reason else None, at_least, bool(given.get("agreeing"))
    )


def filter_args() -> dict[str, Any]:
    return {name: request.args[name] for name in _OF_THE_QUEUE if request.args.get(name)}


def carried_args() -> dict[str, Any]:
    """What the next page needs in order to go on the same way."""
    return {name: request.args[name] for name in _OF_THE_WAY if request.args.get(name)}


def position() -> Position | None:
    try:
        is_outside, at_stake, key = request.args.get("position", "").split("~", 2)
        return Position(is_outside == "1", int(at_stake), key)
    except ValueError:
        return None


def task_url(task: Task) -> str:
    way = filter_args()
    way["position"] = f"{task.is_outside:d}~{task.at_stake}~{task.key}"
    if task.case:
        return url_for("records.show", record_id=task.case.entry.id, **way)
    return url_for("lines.show", location=task.location, **way)


def onward_url(otherwise: str) -> str:
    """Where saving leads: to the next stop or case, or back to the line from which the person came."""
    args = carried_args()
    if number := request.args.get("list", type=int):
        return url_for("count_lists.next_stop", number=number, location=args.get("location"))
    if "position" in args:
        return url_for("reviews.next_task", position=args["position"], **filter_args())
    return url_for("lines.show", **args) if "location" in args else otherwise


def tell_saved(message: str, saved: list[Entry]) -> None:
    flash(message)
    tell_remarks(saved)


def tell_remarks(saved: list[Entry]) -> None:
    remarks = [remark for entry in saved for remark in records.remarks(ledger(), entry)]
    for sentence in dict.fromkeys(remark.sentence for remark in remarks):
        flash(f"Note: {sentence}.", "doubt")
