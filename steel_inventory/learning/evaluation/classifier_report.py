"""A classifier's scores as Markdown."""

from collections.abc import Iterable, Sequence
from typing import Any

_VOTERS = {"color": "Colour", "depth": "Depth", "blend": "Blend"}
_MEASURES = ("pairs", "accuracy", "precision", "recall", "f1")


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines
    )


def scores_as_markdown(summary: dict[str, Any]) -> str:
    voters = {title: summary[key] for key, title in _VOTERS.items() if summary[key]["pairs"]}
    parts = []
    if voters:
        parts.append(
            table(["", *_MEASURES], [[name, *(s[m] for m in _MEASURES)] for name, s in voters.items()])
        )
    for title, scores in voters.items():
        rows = [[label, *row] for label, row in zip(scores["labels"], scores["confusion"], strict=True)]
        parts.append(table([f"{title}: truth, answer", *scores["labels"]], rows))
    rows = [[item, *counts.values()] for item, counts in summary["decisions"].items()]
    parts.append(table(["Decisions", "identified", "review", "unknown", "identified wrongly"], rows))
    return "\n\n".join(parts)
