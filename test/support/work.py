"""A site with a running stock-take, and rigs that report what a test tells them."""

import time

from sqlalchemy import text

from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.locations import Location
from steel_inventory.domain.status import Status
from steel_inventory.domain.visits import VisitOutcome
from steel_inventory.ledger import locations
from steel_inventory.ledger.storage import entries
from steel_inventory.services import work
from support.warehouse import CONTROLLER, Warehouse, now_in_hours, observed

CATALOGUE = "code,item,shape,size_mm,tolerance_percent\nR12,bars,round,12,\nBAND,brace_band,,,5\n"


def racks(aisles, bays, levels=1):
    """Bays of 1.5 m along y, in aisles that are 4 m apart."""
    return [
        Location(
            f"{aisle + 1}-{bay + 1}" + "abcde"[level] * (levels > 1), "", 4 * aisle, 1.5 * bay, "", 90, level
        )
        for aisle in range(aisles)
        for bay in range(bays)
        for level in range(levels)
    ]


def sweep_of(visit, quantity=50, status="counted", item="bars", between=None, **more):
    has_no_load = status in ("empty", "manual_check")
    loads = () if has_no_load else (observed(quantity, item, status, between),)
    more = {"location_read": visit.location, "stamp_ns": time.time_ns()} | more
    return Inspection(
        Kind.SWEEP, visit.location, rig=visit.rig, status=Status(status), observations=loads, **more
    )


class Site(Warehouse):
    """Each location is booked with 50 of one code."""

    def __init__(self, ledger, listed, code="R12", **settings):
        super().__init__(ledger, CATALOGUE)
        with ledger.entering() as connection:
            locations.replace_list(connection, listed)
        self.book(*(f"{each.name},{code},50,pcs" for each in listed))
        self.take(ends=now_in_hours() + 24)
        work.change_settings(ledger, CONTROLLER, **settings)

    def ask(self, rig="agv1", **more):
        return work.take_next(self.ledger, rig, **more)

    def store(self, record):
        with self.ledger.writing(alone=False) as connection:
            return entries.add(connection, record)

    def see(self, visit, *what, **more):
        record = self.store(sweep_of(visit, *what, **more))
        work.finish(self.ledger, visit.id, VisitOutcome.SEEN, record.id)
        return record

    def visit(self, *what, rig="agv1", **more):
        visit = self.ask(rig).visit
        self.see(visit, *what, **more)
        return visit

    def states(self):
        return {place.location: place.state.value for place in work.places(self.ledger)}

    def why(self):
        (place,) = work.places(self.ledger)
        return place.state.value, place.why and place.why.cause.code

    def wait(self, seconds):
        """Moves all that the work list has timed into the past, since a database's clock cannot be set."""
        timed = {"visits": "taken_ns ends_ns", "rigs_at_work": "heard_ns", "work_places": "due_ns review_ns"}
        with self.ledger.writing() as connection:
            for table, columns in timed.items():
                earlier = ", ".join(f"{name} = {name} - {seconds * 10**9}" for name in columns.split())
                connection.execute(text(f"UPDATE {table} SET {earlier}"))
