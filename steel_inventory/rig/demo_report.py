"""The demo's table and its overview picture, from the rig's stored records."""

import json
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from steel_inventory.arrays import Color
from steel_inventory.counting.drawing import SURE, SUSPECT
from steel_inventory.devices.simulated.pictures import places
from steel_inventory.files import jpeg
from steel_inventory.photos import read_photo
from steel_inventory.resizing import resize

_TILE = (480, 270)
_TILES_ACROSS = 3


def print_table(records: list[Path]) -> None:
    lines = [["location", "really holds", "status", "item", "count", "views", "why"]]
    for row in (json.loads(path.read_bytes()) for path in records):
        place = places()[row["location"]]
        truth = f"{place.count or ''} {place.item}".strip() + (", unlit" if place.ambient < 0.1 else "")
        count = "-" if row["count"] is None else str(row["count"])
        accepted = sum(view["gate"]["accepted"] for view in row["views"])
        why = row["reasons"][0].partition(";")[0] if row["reasons"] else ""
        lines.append([row["location"], truth, row["status"], row["item"] or "-", count, str(accepted), why])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


def save_overview(records: list[Path], out: Path) -> Path:
    tiles = [_tile(path) for path in records]
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % _TILES_ACROSS)
    rows = [np.hstack(tiles[start : start + _TILES_ACROSS]) for start in range(0, len(tiles), _TILES_ACROSS)]
    path = out / "stock-take.jpg"
    path.write_bytes(jpeg(np.vstack(rows)))
    return path


def _tile(record: Path) -> Color:
    row = json.loads(record.read_bytes())

    def tells_most(view: dict[str, Any]) -> tuple[bool, float]:
        probabilities = view["classification"]["probabilities"] if view["classification"] else {}
        return bool(view["bars"] and row["count"]), probabilities.get(row["item"], 0)

    best = max(row["views"], key=tells_most, default=None)
    picture = (
        resize(read_photo(record.parent / best["marked"]), *_TILE)
        if best
        else np.zeros((*_TILE[::-1], 3), np.uint8)
    )
    tile = cv2.copyMakeBorder(picture, 3, 36, 3, 3, cv2.BORDER_CONSTANT, value=(30, 30, 30))
    found = "" if row["item"] in (None, row["status"]) else f"{row['count'] or ''} {row['item']}".strip()
    text = f"{row['location']}  {row['status']}  {found}".replace("_", " ")
    color = SURE if row["status"] in ("counted", "identified", "empty") else SUSPECT
    cv2.putText(tile, text, (10, tile.shape[0] - 11), cv2.FONT_HERSHEY_SIMPLEX, 0.7, color, 1, cv2.LINE_AA)
    return tile
