"""Cycle counts and their schedule."""

from typing import Any

from pydantic import BaseModel, Field, StrictInt

from steel_inventory.api.context import (
    Input,
    Keyed,
    Moment,
    Page,
    Paging,
    actor,
    clock,
    ledger,
    page_of,
    routes_about,
    stored_once,
)
from steel_inventory.domain.errors import NotFound
from steel_inventory.ledger.work.cycle_choice import Ground
from steel_inventory.services import cycle_counts
from steel_inventory.services.work_rows import pick_row, schedule_row

routes = routes_about("cycle-counts")


class NewSchedule(Input):
    locations: StrictInt = Field(description="How many each cycle count covers.")
    every_days: StrictInt = 1
    first: Moment = None


class CycleSchedule(BaseModel):
    locations: int
    every_days: int
    next: str
    set_by: str


class NewCycleCount(Input):
    locations: StrictInt | None = Field(None, description="How many. By default, as the schedule says.")


class PreviewQuery(Paging):
    locations: int | None = Field(None, description="How many. By default, as the schedule says.")


class ChosenLocation(BaseModel):
    location: str
    why: Ground
    last_seen: str | None


class CycleCount(BaseModel):
    name: str = Field(description="Of the stock-take that it is.")
    locations: list[ChosenLocation]


@routes.get("/cycle-counts/schedule", responses={200: CycleSchedule})
def show_schedule() -> Any:
    """The schedule, or 404 if there is none."""
    if (schedule := cycle_counts.schedule(ledger())) is None:
        raise NotFound("no cycle counts are scheduled")
    return schedule_row(schedule, clock())


@routes.put("/cycle-counts/schedule", responses={200: CycleSchedule})
def set_schedule(body: NewSchedule) -> Any:
    """Set the schedule. Each cycle count starts when a rig first asks for work after it is due."""
    schedule = cycle_counts.set_schedule(ledger(), actor(), body.locations, body.every_days, body.first)
    return schedule_row(schedule, clock())


@routes.delete("/cycle-counts/schedule", responses={204: None})
def remove_schedule() -> Any:
    """Start no more cycle counts."""
    cycle_counts.remove_schedule(ledger(), actor())
    return "", 204


@routes.get("/cycle-counts/preview", responses={200: Page[ChosenLocation]})
def preview(query: PreviewQuery) -> Any:
    """What a cycle count would cover now."""
    return page_of(
        cycle_counts.preview(ledger(), query.locations), query, lambda pick: pick_row(pick, clock())
    )


@routes.post("/cycle-counts", responses={201: CycleCount})
@stored_once
def start_cycle_count(header: Keyed, body: NewCycleCount) -> tuple[Any, int]:
    """Start one now, beside the schedule."""
    picks = cycle_counts.preview(ledger(), body.locations)
    started = cycle_counts.start(ledger(), actor(), picks)
    return {"name": started.name, "locations": [pick_row(pick, clock()) for pick in picks]}, 201
