"""The catalogue and the list of locations. Each is replaced as a whole."""

from typing import Any

from pydantic import BaseModel, Field

from steel_inventory.api.context import (
    Input,
    Keyed,
    Page,
    Paging,
    Text,
    actor,
    as_file,
    ledger,
    page_of,
    routes_about,
    stored_once,
)
from steel_inventory.domain.record_json import to_json
from steel_inventory.ledger.importing.mapping import DECIMAL
from steel_inventory.services import books, location_list

routes = routes_about("lists")


class Article(Input):
    code: Text
    item: Text = Field(description="What it looks like to the cameras, such as `bars`; or empty.")
    description: Text = ""
    shape: Text | None = None
    size_mm: float | None = None
    length_m: float | None = None
    kg_per_piece: float | None = None
    pieces_per_box: int | None = None
    pieces_per_passage: int | None = None
    tolerance_percent: float = 0
    barcodes: list[Text] = Field(default_factory=list)


class Location(Input):
    name: Text
    zone: Text = ""
    x_m: float | None = None
    y_m: float | None = None
    label: Text = Field("", description="The text of its barcode, if the site has labels of its own.")
    heading_deg: float | None = Field(None, description="Of the parked AGV, anticlockwise from the x axis.")
    shelf_height_m: float | None = Field(None, description="Of the shelf, above the floor.")


class NewCatalogue(Input):
    items: list[Article] = Field(min_length=1)


class NewLocations(Input):
    items: list[Location] = Field(description="None at all removes the list.")


class Replaced(BaseModel):
    count: int
    notes: list[str]


@routes.get("/catalogue", responses={200: Page[Article]})
def catalogue(query: Paging) -> Any:
    """The site's item codes."""
    return page_of(books.articles(ledger()), query, to_json)


@routes.put("/catalogue", responses={200: Replaced})
@stored_once
def replace_catalogue(header: Keyed, body: NewCatalogue) -> tuple[Any, int]:
    """Replace the catalogue."""
    rows = (
        each.model_dump() | {"barcodes": "".join(f"{code}|" for code in each.barcodes)} for each in body.items
    )
    content = as_file(rows, list(Article.model_fields))
    reading = books.import_catalogue(ledger(), actor(), content, {DECIMAL: "."}, keeps_answers=False)
    return {"count": len(reading.articles), "notes": reading.remarks.with_skipped}, 200


@routes.get("/locations", responses={200: Page[Location]})
def locations(query: Paging) -> Any:
    """The site's list of locations."""
    return page_of(location_list.every_location(ledger()), query, to_json)


@routes.put("/locations", responses={200: Replaced})
@stored_once
def replace_locations(header: Keyed, body: NewLocations) -> tuple[Any, int]:
    """Replace the list of locations."""
    if not body.items:
        location_list.remove_list(ledger(), actor())
        return {"count": 0, "notes": []}, 200
    content = as_file((each.model_dump() for each in body.items), list(Location.model_fields))
    reading = location_list.import_list(ledger(), actor(), content, {DECIMAL: "."}, keeps_answers=False)
    return {"count": len(reading.locations), "notes": reading.remarks.with_skipped}, 200
