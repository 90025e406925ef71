"""Records with real pictures in them, for people to confirm."""

import time

from steel_inventory.domain.frames import Frame
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.observation import Observation
from steel_inventory.domain.status import Status
from steel_inventory.domain.view import View
from steel_inventory.ledger.storage import entries
from steel_inventory.services.evidence import with_files


def store(ledger, inspection):
    with ledger.writing() as connection:
        return entries.add(connection, *with_files(inspection))


def store_sweep(ledger, location, sweep):
    """As a rig that does not know the item stores it."""
    views = tuple(View.of("down", frame) for frame in sweep.frames)
    top = View.of("top_view", Frame(sweep.frames[0].color))
    unknown = Status.UNKNOWN, (Observation(),), views, top
    seen = Inspection(
        Kind.SWEEP, location, time.time_ns(), "agv", *unknown, location_size_m=sweep.location_size_m
    )
    return store(ledger, seen)
