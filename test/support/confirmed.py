"""Records with real pictures in them, for people to confirm."""

import time
from dataclasses import replace

from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.observation import Observation
from steel_inventory.domain.status import Status
from steel_inventory.domain.view import View
from steel_inventory.ledger.storage import entries
from steel_inventory.services.evidence import with_files
from support.pictures import bundle
from support.warehouse import hour, observed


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


def confirm_bundle(site, counter, location, off_by=0, **more):
    picture, labels = bundle()
    frame = Frame(picture)
    view = replace(View.of("front", frame), area=CountingArea(), bars=counter.count(frame))
    seen = Inspection(
        Kind.SWEEP, location, hour(1), "agv", Status.REVIEW, (observed(1, status="review"),), (view,)
    )
    return site.settle(store(site.ledger, seen), "R12", len(labels) + off_by, **more)
