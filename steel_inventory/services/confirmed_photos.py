"""Photos whose markers a person has confirmed, as COCO labels for `train counter --from`."""

import json
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from sqlalchemy import Connection

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.bars import SHAPES
from steel_inventory.domain.errors import InputError
from steel_inventory.imaging.encoding import from_jpeg, jpeg
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS

_MARGIN = 0.9  # in bar sizes, around each marker


def counted_view(details: dict[str, Any]) -> dict[str, Any] | None:
    """The view that a record's bars were counted in."""
    return next((view for view in details.get("views", ()) if view.get("picture")), None)


def coco_files(connection: Connection) -> Iterator[tuple[str, bytes]]:
    """Each photo that has as many markers as were confirmed and, last, annotations.json."""
    images: list[dict[str, Any]] = []
    labels: list[dict[str, Any]] = []
    for entry in entries.find(connection, COLUMNS.status == "confirmed", COLUMNS.revision > 0):
        marked = [each for each in entries.corrections_of(connection, entry.id) if each["markers"]]
        if not marked or len(marked[-1]["markers"]) + marked[-1]["added_to"] != entry.quantity:
            continue
        view = counted_view(entries.as_recorded(connection, entry.id)[1])
        if not (view and (stored := entries.picture(connection, entry.id, view["picture"]))):
            continue
        markers, photo = np.array(marked[-1]["markers"]), from_jpeg(stored)
        if view.get("focus") or view["area"]["region"] or view["area"]["depth_window_m"]:
            stored = jpeg(_without_neighbours(photo, markers))
        image = {"id": len(images) + 1, "file_name": f"{entry.id}.jpg", "bundle": entry.location or entry.id}
        images.append(image | {"width": photo.shape[1], "height": photo.shape[0]})
        shape = marked[-1]["shape"] or "round"
        for x, y, size, narrow in markers.tolist():
            height = min(narrow, size) if shape.startswith("rectangular") else size
            width = 2 * size - height
            label = {"id": len(labels) + 1, "image_id": image["id"], "category_id": SHAPES.index(shape) + 1}
            labels.append(
                label
                | {
                    "bbox": [x - width / 2, y - height / 2, width, height],
                    "area": width * height,
                    "iscrowd": 0,
                }
            )
        yield f"{entry.id}.jpg", stored
    if not images:
        raise InputError("no photo has confirmed markers yet; confirm some in the page")
    categories = [{"id": number, "name": shape} for number, shape in enumerate(SHAPES, 1)]
    yield (
        "annotations.json",
        json.dumps({"images": images, "annotations": labels, "categories": categories}).encode(),
    )


def _without_neighbours(photo: Color, markers: Array) -> Color:
    """Bars outside a region have no markers, and training would learn that they are not bars."""
    ours = np.zeros(photo.shape[:2], np.uint8)
    cv2.fillConvexPoly(ours, cv2.convexHull(markers[:, :2].astype(np.int32)), (1,))
    for x, y, size, _ in markers:
        cv2.circle(ours, (int(x), int(y)), int(size * _MARGIN), (1,), -1)
    kept: Color = photo * ours[..., None]
    return kept
