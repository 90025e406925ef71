"""A stock-take's lines against the truth."""

import json
from collections import Counter

from benchmarks.warehouse import mix


def looks_in(world):
    rows = (json.loads(row) for file in world.folder.glob("*.jsonl") for row in file.read_text().splitlines())
    return sorted(rows, key=lambda row: row["stamp_ns"])


def scored(world, lines):
    last_looks = {look["location"]: look for look in looks_in(world)}
    return [_scored(world, line, last_looks.get(line.location)) for line in lines]


def _scored(world, line, last_look):
    place = world.places[line.location]
    load = world.load_at(place, line.counted_ns)
    return {
        "location": line.location,
        "kind": load.kind,
        "item": line.item,
        "expected": line.expected,
        "quantity": line.quantity,
        "truth": load.stock,
        "is_estimate": line.low is not None,
        "is_final": line.final,
        "is_wrong": line.final and _is_wrong(line, load),
        "book_is_wrong": place.wrong_book is not None,
        "cause": None if line.final else _cause(place, last_look),
        "note": line.note,
    }


def _is_wrong(line, load):
    if line.item is None:
        return bool(load.stock)
    truth = load.stock.get(line.item, 0)
    if line.low is None:
        return line.quantity != truth
    return not truth or 100 * abs(truth - line.expected) > mix.TOLERANCE_PERCENT[load.kind] * line.expected


def _cause(place, last_look):
    """The first of these that applies."""
    if last_look is None or last_look["status"] == "manual_check":
        return "Not seen"
    if place.wrong_book:
        return "The book is wrong"
    return "Not taught beforehand" if place.load.goods and not place.load.goods.is_taught else "A doubt"


def table(lines):
    """As Markdown."""
    causes = ("Not seen", "The book is wrong", "Not taught beforehand", "A doubt")
    rows = [("Load", "Lines", "Need a person", "Wrong", *causes), ("---",) * (4 + len(causes))]
    for kind in (*mix.SHARES, "all"):
        if own := [line for line in lines if kind in ("all", line["kind"])]:
            by_cause = Counter(line["cause"] for line in own if line["cause"])
            open_lines, wrong = sum(by_cause.values()), sum(line["is_wrong"] for line in own)
            share = f"{open_lines}, {100 * open_lines / len(own):.1f} %"
            rows.append((kind, len(own), share, wrong, *(by_cause[cause] for cause in causes)))
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)


def summary(world, lines):
    looks = looks_in(world)
    differences = sum(
        line["is_final"] and line["book_is_wrong"] and line["quantity"] != line["expected"] for line in lines
    )
    wrong = [f"wrong: {json.dumps(line)}" for line in lines if line["is_wrong"]]
    counts = f"{len(looks)} sweeps. The rigs alone proved {differences} differences from the book."
    return "\n".join([f"{world.name}: {counts}", "", table(lines), *wrong, ""])
