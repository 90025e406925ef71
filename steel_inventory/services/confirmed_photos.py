"""Photos whose markers a person has confirmed, as COCO labels for `train counter --from`."""

import json
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from sqlalchemy import Connection

from steel_inventory.domain.arrays import Color
from steel_inventory.domain.bars import SHAPES
from steel_inventory.domain.classification import BARS
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.observation import Marker, Observation
from steel_inventory.domain.status import Status
from steel_inventory.domain.view import View
from steel_inventory.imaging.encoding import from_jpeg, jpeg
from steel_inventory.ledger.storage import entries, pictures
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.entries import COLUMNS, Entry

_MARGIN = 0.9  # in bar sizes, around each marker


def coco_files(ledger: Ledger) -> Iterator[tuple[str, bytes]]:
    """Each photo that has as many markers as were confirmed and, last, annotations.json."""
    images: list[dict[str, Any]] = []
    labels: list[dict[str, Any]] = []
    with ledger.reading() as connection:
        for entry in entries.find(connection, COLUMNS.status == Status.CONFIRMED, COLUMNS.revision > 0):
            if not (bundles := _marked_bundles(connection, entry)):
                continue
            recorded = entries.as_recorded(connection, entry.id)
            view = recorded.every_view[bundles[0].view or 0]
            if recorded.kind is Kind.PHOTO and len(recorded.views) > 1:
                continue  # some of its markers stand for bars that only another of its photos shows
            if not (view.bars and (stored := pictures.content(connection, entry.id, view.picture))):
                continue
            photo, name = from_jpeg(stored), f"{entry.id}.jpg"
            image = {"id": len(images) + 1, "file_name": name, "bundle": entry.location or entry.id}
            images.append(image | {"width": photo.shape[1], "height": photo.shape[0]})
            for bundle in bundles:
                for marker in bundle.markers:
                    ids = {"id": len(labels) + 1, "image_id": image["id"]}
                    labels.append(ids | _label(marker, bundle.shape or "round"))
            shows_others = _shows_neighbours(view) or _has_other_piles(recorded, bundles)
            yield name, jpeg(_without_neighbours(photo, bundles)) if shows_others else stored
    if not images:
        raise InputError("no photo has confirmed markers yet; confirm some in the page")
    categories = [{"id": number, "name": shape} for number, shape in enumerate(SHAPES, 1)]
    annotations = {"images": images, "annotations": labels, "categories": categories}
    yield "annotations.json", json.dumps(annotations).encode()


def _marked_bundles(connection: Connection, entry: Entry) -> list[Observation]:
    """None unless every bundle has one marker for each bar that the person confirmed."""
    observations = entries.revisions_of(connection, entry.id)[-1].inspection.observations
    bundles = [each for each in observations if each.markers or each.item == BARS]
    return bundles if all(each.markers and len(each.markers) == each.count for each in bundles) else []


def _label(marker: Marker, shape: str) -> dict[str, Any]:
    height = min(marker.narrow, marker.size) if shape.startswith("rectangular") else marker.size
    width = 2 * marker.size - height
    box = [marker.x - width / 2, marker.y - height / 2, width, height]
    return {"category_id": SHAPES.index(shape) + 1, "bbox": box, "area": width * height, "iscrowd": 0}


def _shows_neighbours(view: View) -> bool:
    left_out = view.bars is not None and not all(bundle.in_count for bundle in view.bars.bundles)
    return bool(left_out or view.focus or (view.area and (view.area.region or view.area.depth_window_m)))


def _has_other_piles(recorded: Inspection, bundles: list[Observation]) -> bool:
    return len(bundles) < sum(each.item == BARS for each in recorded.observations)


def _without_neighbours(photo: Color, bundles: list[Observation]) -> Color:
    """Bars outside the count have no markers, and training would learn that they are not bars."""
    markers = [marker for bundle in bundles for marker in bundle.markers]
    ours = np.zeros(photo.shape[:2], np.uint8)
    cv2.fillConvexPoly(ours, cv2.convexHull(np.array([(each.x, each.y) for each in markers], np.int32)), (1,))
    for marker in markers:
        cv2.circle(ours, (int(marker.x), int(marker.y)), int(marker.size * _MARGIN), (1,), -1)
    kept: Color = photo * ours[..., None]
    return kept
