"""Counting a person's photo. It is a draft, and changes nothing, until they confirm it to a location."""

import threading
import time
import uuid
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from steel_inventory.domain.classification import BARS
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.observation import Observation
from steel_inventory.domain.roles import Actor, Role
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
from steel_inventory.perception.bars.together import check_number_of_photos, count_together
from steel_inventory.perception.labels.bundle_tags import with_tags
from steel_inventory.perception.labels.reader import read_labels
from steel_inventory.services import evidence, site_time
from steel_inventory.services.labels import meaning_of

_LONGEST_SIDE = 4096  # more than that, and phones fail to show it
_ONE_AT_A_TIME = threading.Lock()  # a large photo takes a gigabyte


@dataclass(frozen=True)
class Upload:
    path: Path
    chosen_ns: int = field(default_factory=time.time_ns)  # it may have waited for the network since
    id: str = field(default_factory=lambda: str(uuid.uuid4()))  # sent twice with one id, it is stored once


def count_photo(ledger: Ledger, actor: Actor, counter: BarCounter, upload: Upload) -> Entry:
    actor.require(Role.COUNTER, "count a photo")
    with _ONE_AT_A_TIME:
        if arrived := _arrived_before(ledger, actor, upload):
            return arrived
        return _draft(
            ledger, actor, [_counted(counter, _frame_of(ledger, upload), CountingArea())], upload.id
        )


def add_photo(ledger: Ledger, actor: Actor, counter: BarCounter, record_id: str, upload: Upload) -> Entry:
    """A new draft of the same bundle from one more photo. Each bar is marked once, in the first photo."""
    actor.require(Role.COUNTER, "count a photo")
    with _ONE_AT_A_TIME:
        if arrived := _arrived_before(ledger, actor, upload):
            return arrived
        first, *further = _stored_views(ledger, record_id)
        check_number_of_photos(len(further) + 2)
        if (area := first.area or CountingArea()).region:
            raise InputError("a boxed pile cannot be counted from several photos; photograph it alone")
        # The first view holds the count of all the photos together, so its own is made again.
        views = [_counted(counter, first.pixels, area), *further]
        views.append(_counted(counter, _frame_of(ledger, upload), CountingArea()))
        frames = [replace(view.pixels, name=f"photo {number}") for number, view in enumerate(views, 1)]
        together = count_together(frames, [view.bars for view in views if view.bars])
        return _draft(ledger, actor, [replace(views[0], bars=together), *views[1:]], upload.id)


def count_again(
    ledger: Ledger, actor: Actor, counter: BarCounter, record_id: str, area: CountingArea
) -> Entry:
    """A new draft of a record's first photo: of another pile in it, or with a hint."""
    actor.require(Role.COUNTER, "count a photo")
    frame = _stored_views(ledger, record_id)[0].pixels
    with _ONE_AT_A_TIME:
        return _draft(ledger, actor, [_counted(counter, frame, area)], str(uuid.uuid4()))


def recent_photos(ledger: Ledger, actor: Actor, limit: int) -> list[Entry]:
    this_week = (
        COLUMNS.status.in_((Status.DRAFT, Status.CONFIRMED)),
        COLUMNS.entered_ns > time.time_ns() - 7 * DAY_NS,
    )
    with ledger.reading() as connection:
        return entries.newest(
            connection, COLUMNS.kind == Kind.PHOTO, COLUMNS.rig == actor.name, *this_week, limit=limit
        )


def _arrived_before(ledger: Ledger, actor: Actor, upload: Upload) -> Entry | None:
    with ledger.reading() as connection:
        found = entries.with_ids(connection, [upload.id])
    if found and (found[0].kind, found[0].rig) != (Kind.PHOTO, actor.name):
        raise InputError("this upload's id belongs to another record")
    return found[0] if found else None


def _frame_of(ledger: Ledger, upload: Upload) -> Frame:
    photo, stamp_ns = read_photo(upload.path), upload.chosen_ns
    if by_the_servers_zone := taken_ns(upload.path):
        cameras_time = datetime.fromtimestamp(by_the_servers_zone / 1e9)
        taken = site_time.clock_of(ledger).from_wall_time(cameras_time)
        # An old photo from the gallery must not pass for today's count. A camera's clock may be hours off.
        stamp_ns = taken if stamp_ns - taken > DAY_NS else stamp_ns
    return Frame(rescale(photo, min(1.0, _LONGEST_SIDE / max(photo.shape[:2]))), stamp_ns=stamp_ns)


def _stored_views(ledger: Ledger, record_id: str) -> list[View]:
    """With their pixels."""
    with ledger.reading() as connection:
        recorded = entries.as_recorded(connection, entries.one(connection, record_id).id)
        views = recorded.views if recorded.kind is Kind.PHOTO else ()
        frames = [evidence.frame_of(connection, recorded, view) for view in views]
    if not frames or not all(frames):
        raise InputError("this record has no photo to count again")
    at_its_moment = (replace(frame, stamp_ns=recorded.stamp_ns) for frame in frames if frame)
    return [view.showing(frame) for view, frame in zip(views, at_its_moment, strict=True)]


def _counted(counter: BarCounter, frame: Frame, area: CountingArea) -> View:
    return replace(View.of("photo", frame), area=area, bars=counter.count(frame, area))


def _draft(ledger: Ledger, actor: Actor, views: list[View], record_id: str) -> Entry:
    bars = views[0].bars
    assert bars is not None
    labels = read_labels(views[0].pixels.color)
    bars = with_tags(bars, labels)
    draft = Inspection(
        Kind.PHOTO,
        stamp_ns=views[0].stamp_ns,
        rig=actor.name,
        status=Status.DRAFT,
        observations=bundles_observed(bars, view=0) or (Observation(BARS, view=0),),
        views=(replace(views[0], bars=bars), *views[1:]),
        location_read=meaning_of(ledger, [label.text for label in labels]).location,
        reasons=bars.reasons,
        id=record_id,
    )
    draft, files = evidence.with_files(draft)
    with ledger.entering() as connection:
        return entries.add(connection, draft, files)
