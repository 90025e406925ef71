"""Records as release 0.1 wrote them into ledgers and bags, brought to today's JSON.

It had one item and one number for a place, and its reasons were sentences without codes.
"""

from collections.abc import Iterable, Mapping
from typing import Any

Row = dict[str, Any]


def upgraded_inspection(old: Mapping[str, Any]) -> Row:
    """From a row of `inspection_records`, or the details of a rig's record in a ledger."""
    views = [upgraded_view(view) for view in old.get("views", ())]
    circumstances = [*old.get("failures", ()), *old.get("doubts", ())]
    return {
        **{name: old[name] for name in ("id", "kind", "location", "stamp_ns", "direction", "is_load")},
        **upgraded_reasons(old.get("reasons", ())),
        "status": old.get("status", "manual_check"),
        "observations": _observations(old, views),
        "views": views,
        "circumstances": upgraded_reasons(circumstances),
        "format": 2,
    }


def upgraded_view(old: Mapping[str, Any]) -> Row:
    view = {**old, "focus": old.get("focus") or []}
    for name in ("gate", "classification", "bars"):
        if answer := old.get(name):
            view[name] = {**answer, **upgraded_reasons(answer["reasons"])}
    return view


def upgraded_reasons(texts: Iterable[str]) -> Row:
    texts = list(texts)
    # Its code knew a mixed place by this word, and today's must still not confirm one in bulk.
    coded = [
        ("mixed", {"items": text.removeprefix("mixed: ")})
        if text.startswith("mixed: ")
        else ("as_written", {"text": text})
        for text in texts
    ]
    return {
        "reasons": texts,
        "reason_codes": [code for code, _ in coded],
        "reason_values": [values for _, values in coded],
    }


def exactly(count: int | None, basis: str) -> Row | None:
    return None if count is None else {"count": count, "low": count, "high": count, "basis": basis}


def _observations(old: Mapping[str, Any], views: list[Row]) -> list[Row]:
    status, item, count = old.get("status"), old.get("item"), old.get("count")
    if status == "empty" or (item is None and status != "unknown"):
        return []
    basis = "seen" if status == "counted" else "suggested"
    for number, view in enumerate(views):
        bundles = (view.get("bars") or {}).get("bundles", ())
        if count and sum(bundle["count"] for bundle in bundles) == count:
            measures = ("shape", "box", "size_mm", "size_uncertainty_mm")
            return [
                {"item": item, "quantity": exactly(bundle["count"], basis), "view": number}
                | {name: bundle[name] for name in measures}
                for bundle in bundles
            ]
    return [{"item": item, "quantity": exactly(count, basis)}]
