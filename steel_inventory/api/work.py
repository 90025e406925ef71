"""The work list, for a site whose fleet manager does the driving."""

from dataclasses import asdict
from typing import Any, Literal

from pydantic import BaseModel, Field, StrictInt

from steel_inventory.api.context import (
    Input,
    Keyed,
    Page,
    Paging,
    Text,
    actor,
    ledger,
    page_of,
    routes_about,
    stored_once,
)
from steel_inventory.api.record_rows import WithReasons
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.record_json import to_json
from steel_inventory.domain.visits import PlaceState, Visit, VisitOutcome
from steel_inventory.services import work
from steel_inventory.services.work_rows import place_row, progress_row

routes = routes_about("work")


class VisitRequest(Input):
    rig: Text = Field(description="The rig's name, as in its records.")
    take: Text | None = Field(None, description="By default, any stock-take that is running.")
    x_m: float | None = Field(None, description="Where it stands. By default, at its last location.")
    y_m: float | None = None
    drives_by_name: bool = Field(False, description="It also takes locations that have no pose.")


class Pose(BaseModel):
    x_m: float
    y_m: float
    heading_deg: float
    yaw_rad: float = Field(description="The same heading, from -pi to pi.")
    shelf_height_m: float


class LeasedVisit(WithReasons):
    id: str
    take: str
    location: str
    rig: str
    lease_s: float = Field(description="Renew it within this time.")
    pose: Pose | None
    attempt: int
    stops_variant: int = Field(description="For the Sweep goal.")
    light_variant: int = Field(description="For the Sweep goal.")


class Answer(BaseModel):
    visit: LeasedVisit | None
    ask_again_s: float | None = Field(description="If there is no visit now, but more may come.")
    all_done: bool


class OneVisit(BaseModel):
    id: str


class Report(Input):
    outcome: Literal["seen", "blocked", "failed"]
    record: Text = Field("", description="The inspection's whole id, if it was seen.")
    note: Text = ""


class OneTake(Input):
    take: Text | None = Field(None, description="By default, the newest that is running.")


class PlaceQuery(Paging, OneTake):
    state: PlaceState | None = None


class WorkProgress(BaseModel):
    take: str
    locations: int
    done: int = Field(description="Those that agree, differ or are for people.")
    waiting: int
    held: int
    record_awaited: int
    look_again: int
    agrees: int
    differs: int
    for_people: int
    without_pose: int
    rigs: dict[str, str | None] = Field(description="Those at work, and the location that each holds.")


class WorkPlace(WithReasons):
    location: str
    state: PlaceState
    looks: int
    rig: str | None


class Revisit(OneTake):
    locations: list[Text] = Field([], description="By default, all that were left to people.")


class Revisited(BaseModel):
    locations: list[str]


class Limits(Input):
    most_looks: StrictInt | None = None
    most_failures: StrictInt | None = None
    lease_s: float | None = None
    later_s: float | None = None
    record_wait_s: float | None = None


@routes.post("/work/visits", responses={200: Answer})
def take_visit(body: VisitRequest) -> Any:
    """Take the next visit for a rig. While it holds one, it gets that one again."""
    work.require_driver(actor())
    at = None if body.x_m is None or body.y_m is None else (body.x_m, body.y_m)
    if at is None and (body.x_m, body.y_m) != (None, None):
        raise InputError("give both x_m and y_m, or neither")
    offer = work.take_next(ledger(), body.rig, body.take, at, body.drives_by_name)
    visit = offer.visit and _visit_row(offer.visit)
    return {"visit": visit, "ask_again_s": offer.ask_again_s, "all_done": offer.is_all_done}


@routes.post("/work/visits/<id>/renew", responses={200: LeasedVisit})
def renew_visit(path: OneVisit) -> Any:
    """Start its lease anew. 409 says that the visit is no longer this rig's."""
    work.require_driver(actor())
    return _visit_row(work.renew(ledger(), path.id))


@routes.post("/work/visits/<id>/report", responses={204: None})
def report_visit(path: OneVisit, body: Report) -> Any:
    """Say how it ended, however late. The record may still be in the rig's outbox."""
    work.require_driver(actor())
    work.finish(ledger(), path.id, VisitOutcome(body.outcome), body.record, body.note)
    return "", 204


@routes.post("/work/visits/<id>/give-back", responses={204: None})
def give_visit_back(path: OneVisit) -> Any:
    """Give it back untried. It counts against no limit."""
    work.require_driver(actor())
    work.release(ledger(), path.id)
    return "", 204


@routes.get("/work", responses={200: WorkProgress})
def show_progress(query: OneTake) -> Any:
    """How far the rigs have got."""
    return progress_row(work.progress(ledger(), query.take))


@routes.get("/work/locations", responses={200: Page[WorkPlace]})
def list_places(query: PlaceQuery) -> Any:
    """The work list, in the order of the route."""
    places = [place for place in work.places(ledger(), query.take) if query.state in (None, place.state)]
    return page_of(places, query, place_row)


@routes.post("/work/revisits", responses={200: Revisited})
@stored_once
def revisit(header: Keyed, body: Revisit) -> tuple[Any, int]:
    """Send rigs back to locations that they left to people."""
    return {"locations": work.ask_again(ledger(), actor(), body.take, body.locations)}, 200


@routes.get("/work/settings", responses={200: Limits})
def show_limits() -> Any:
    """The limits on visits."""
    return asdict(work.settings(ledger()))


@routes.patch("/work/settings", responses={200: Limits})
def change_limits(body: Limits) -> Any:
    """Change those that are given."""
    return asdict(work.change_settings(ledger(), actor(), **body.model_dump(exclude_none=True)))


def _visit_row(visit: Visit) -> dict[str, Any]:
    pose = visit.pose and asdict(visit.pose) | {"yaw_rad": visit.pose.yaw_rad}
    return {**to_json(visit), "pose": pose}
