"""The rigs, their models, a stock-take's map, and metrics."""

from typing import Any

from flask import Response, current_app
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field

from steel_inventory.api.context import Page, Paging, clock, ledger, page_of, routes_about
from steel_inventory.api.stock_takes import Named
from steel_inventory.domain.fleet import ModelKind
from steel_inventory.domain.locations import Location
from steel_inventory.services.fleet import health, releases
from steel_inventory.services.fleet.health import RigHealth
from steel_inventory.services.fleet.releases import Deed, ModelState
from steel_inventory.services.fleet.rows import model_row, rig_row
from steel_inventory.services.fleet.stock_take_map import MapState, map_of
from steel_inventory.services.fleet.trial_results import Case, Score

routes = routes_about("fleet")


class RigModel(BaseModel):
    kind: ModelKind
    hash: str
    is_behind: bool = Field(description="It has yet to change to what is released.")
    refused: str | None = Field(description="A released model that it could not use.")


class RigState(BaseModel):
    rig: str
    kind: str
    health: RigHealth
    last_contact: str
    silent_seconds: int
    waiting: int = Field(description="Records to forward, as of its last contact.")
    references: int
    last_record: str | None
    lacking: list[str] = Field(description="The parts that cannot work.")
    remarks: list[str] = Field(description="Sentences for people.")
    models: list[RigModel]


class ModelTrial(BaseModel):
    against: str
    records: int
    current: Score
    candidate: Score
    objection: str
    cases: list[Case]
    rigs_with_another: list[str] = Field(description="Those that did not use `against` at the time.")


class ModelEvent(BaseModel):
    at: str
    by: str
    did: Deed
    note: str


class StoredModel(BaseModel):
    hash: str
    kind: ModelKind
    name: str
    state: ModelState
    trial: ModelTrial | None = Field(description="The latest.")
    history: list[ModelEvent]


class Place(BaseModel):
    location: str
    state: MapState
    rig: str | None = Field(description="The one that is there, or on its way.")
    zone: str
    x_m: float | None
    y_m: float | None
    shelf_height_m: float | None


class Places(Page[Place]):
    counts: dict[MapState, int]


@routes.get("/rigs", responses={200: Page[RigState]})
def rigs(query: Paging) -> Any:
    """Each rig's health, last contact, waiting records and models."""
    return page_of(health.every_rig(ledger()), query, lambda rig: rig_row(rig, clock()))


@routes.get("/models", responses={200: Page[StoredModel]})
def models(query: Paging) -> Any:
    """The ledger's models, with who tried, released and took back each."""
    return page_of(releases.stories(ledger()), query, lambda story: model_row(story, clock()))


@routes.get("/stock-takes/<path:name>/map", responses={200: Places})
def stock_take_map(path: Named, query: Paging) -> Any:
    """How far the stock-take is at each location."""
    found = map_of(ledger(), path.name)

    def row(location: Location) -> dict[str, Any]:
        position = {name: getattr(location, name) for name in ("zone", "x_m", "y_m", "shelf_height_m")}
        state, rig = found.states[location.name].value, found.holders.get(location.name)
        return {"location": location.name, "state": state, "rig": rig} | position

    return page_of(found.locations, query, row) | {"counts": found.counts}


@routes.get("/metrics", responses={200: {"content": {"text/plain": {"schema": {"type": "string"}}}}})
def metrics() -> Any:
    """For Prometheus."""
    return Response(current_app.config["METRICS"].as_text(), content_type=CONTENT_TYPE_LATEST)
