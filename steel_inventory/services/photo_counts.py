"""Counting a person's photo. It is a draft, and changes nothing, until they confirm it to a location."""

import threading
import time
from dataclasses import replace
from pathlib import Path

from steel_inventory.domain.classification import BARS
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.observation import Observation
from steel_inventory.domain.roles import Actor
from steel_inventory.domain.status import Status
from steel_inventory.domain.values import DAY_NS
from steel_inventory.domain.view import View
from steel_inventory.imaging.photos import read_photo, taken_ns
from steel_inventory.imaging.resizing import rescale
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.entries import COLUMNS, Entry
from steel_inventory.perception.bars.counter import BarCounter
from steel_inventory.perception.bars.observations import bundles_observed
from steel_inventory.services import evidence

_LONGEST_SIDE = 4096  # more than that, and phones fail to show it
_ONE_AT_A_TIME = threading.Lock()  # a large photo takes a gigabyte


def count_photo(ledger: Ledger, actor: Actor, counter: BarCounter, path: Path) -> Entry:
    with _ONE_AT_A_TIME:
        photo = read_photo(path)
        # An old photo from the gallery must not pass for today's count. A camera's time zone is unknown.
        now, taken = time.time_ns(), taken_ns(path)
        stamp_ns = taken if taken and now - taken > DAY_NS else now
        photo = rescale(photo, min(1.0, _LONGEST_SIDE / max(photo.shape[:2])))
        return _draft(ledger, actor, counter, Frame(photo, stamp_ns=stamp_ns), CountingArea())


def count_again(
    ledger: Ledger, actor: Actor, counter: BarCounter, record_id: str, area: CountingArea
) -> Entry:
    with ledger.reading() as connection:
        recorded = entries.as_recorded(connection, entries.one(connection, record_id).id)
        is_a_photo = recorded.kind is Kind.PHOTO and recorded.views
        frame = evidence.frame_of(connection, recorded, recorded.views[0]) if is_a_photo else None
    if frame is None:
        raise InputError("this record has no photo to count again")
    with _ONE_AT_A_TIME:
        return _draft(ledger, actor, counter, replace(frame, stamp_ns=recorded.stamp_ns), area)


def recent_photos(ledger: Ledger, actor: Actor, limit: int) -> list[Entry]:
    this_week = COLUMNS.stamp_ns > time.time_ns() - 7 * DAY_NS
    with ledger.reading() as connection:
        return entries.newest(
            connection, COLUMNS.kind == Kind.PHOTO, COLUMNS.rig == actor.name, this_week, limit=limit
        )


def _draft(ledger: Ledger, actor: Actor, counter: BarCounter, frame: Frame, area: CountingArea) -> Entry:
    bars = counter.count(frame, area)
    draft = Inspection(
        Kind.PHOTO,
        stamp_ns=frame.stamp_ns,
        rig=actor.name,
        status=Status.DRAFT,
        observations=bundles_observed(bars, view=0) or (Observation(BARS, view=0),),
        views=(replace(View.of("photo", frame), area=area, bars=bars),),
        reasons=bars.reasons,
    )
    with ledger.entering() as connection:
        return entries.add(connection, *evidence.with_files(draft))
