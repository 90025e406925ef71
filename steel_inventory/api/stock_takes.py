"""Stock-takes, their differences, and their postings."""

import io
from typing import Any, Literal

from flask import send_file
from pydantic import BaseModel, Field

from steel_inventory.api.context import (
    Input,
    Keyed,
    Moment,
    Page,
    Paging,
    Text,
    actor,
    clock,
    ledger,
    page_of,
    routes_about,
    stored_once,
)
from steel_inventory.api.record_rows import WithReasons
from steel_inventory.domain.reasons.codes import as_lists
from steel_inventory.domain.record_json import to_json
from steel_inventory.ledger.reconciliation import exports
from steel_inventory.ledger.reconciliation.lines import Coverage, Finding, Line
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.services import postings, stock_takes

routes = routes_about("stock-takes")
_A_FILE = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}


class NewStockTake(Input):
    name: Text
    locations: list[Text] = Field([], description="By default, the whole site.")
    starts: Moment = Field(None, alias="from")
    until: Moment = None


class Named(BaseModel):
    name: str


class Period(Named):
    starts: str = Field(alias="from")
    until: str
    locations: list[str]
    state: Literal["open", "signed", "cancelled"]
    signed_by: str | None
    signed_at: str | None


class Progress(Period):
    coverage: Coverage
    fingerprint: str = Field(description="Of its lines as they stand.")


class Signature(Input):
    fingerprint: str | None = Field(
        None, description="It is not signed if its lines have changed since this."
    )


class DifferenceQuery(Paging):
    all: bool = Field(False, description="Also the lines that agree and are final.")


class Difference(WithReasons):
    location: str
    item: str | None
    expected: int
    quantity: int | None
    difference: int | None
    finding: Finding
    final: bool
    assumed: bool
    note: str
    counted_at: str | None
    counted_by: str
    record: str
    low: int | None
    high: int | None


class Posting(BaseModel):
    location: str
    item: str
    quantity: float = Field(description="To add to the book, in `unit`.")
    unit: str = Field(description="The book's own word.")
    pieces: int = Field(description="The same difference in pieces.")
    book_row: dict[str, str | float] = Field(description="The posting under the book's own headers.")
    record: str


class PostingPage(Page[Posting]):
    not_posted: int
    cautions: list[str]


class FileQuery(Input):
    format: Literal["csv", "xlsx"] = "csv"


@routes.get("/stock-takes", responses={200: Page[Period]})
def list_stock_takes(query: Paging) -> Any:
    """Every stock-take, the newest first."""
    return page_of(stock_takes.every(ledger()), query, _period)


@routes.post("/stock-takes", responses={201: Period})
@stored_once
def start_stock_take(header: Keyed, body: NewStockTake) -> tuple[Any, int]:
    """Start a stock-take. By default it runs for a week from now."""
    return _period(
        stock_takes.start(ledger(), actor(), body.name, body.starts, body.until, body.locations)
    ), 201


@routes.get("/stock-takes/<path:name>", responses={200: Progress})
def show_stock_take(path: Named) -> Any:
    """A stock-take with its coverage."""
    report = stock_takes.report(ledger(), path.name)
    return _period(report.stock_take) | {
        "coverage": to_json(report.coverage),
        "fingerprint": report.fingerprint,
    }


@routes.post("/stock-takes/<path:name>/sign", responses={200: Progress})
@stored_once
def sign_stock_take(header: Keyed, path: Named, body: Signature) -> tuple[Any, int]:
    """Sign it, in the token's name."""
    stock_takes.sign(ledger(), actor(), path.name, body.fingerprint)
    return show_stock_take(path), 200


@routes.post("/stock-takes/<path:name>/cancel", responses={200: Period})
@stored_once
def cancel_stock_take(header: Keyed, path: Named) -> tuple[Any, int]:
    """Cancel one that is not signed. Its counts stay in the history."""
    return _period(stock_takes.cancel(ledger(), actor(), path.name)), 200


@routes.get("/stock-takes/<path:name>/differences", responses={200: Page[Difference]})
def differences(path: Named, query: DifferenceQuery) -> Any:
    """The lines that differ from the book or are not final."""
    lines = stock_takes.report(ledger(), path.name).lines
    return page_of([line for line in lines if query.all or line.needs_attention], query, _difference)


@routes.get("/stock-takes/<path:name>/postings", responses={200: PostingPage})
def list_postings(path: Named, query: Paging) -> Any:
    """A signed stock-take's final differences, in the book's own codes and units."""
    found = postings.postings(ledger(), path.name)
    return page_of(found.rows, query, dict) | {
        "not_posted": len(found.not_posted),
        "cautions": found.cautions,
    }


@routes.get("/stock-takes/<path:name>/posting-file", responses={200: _A_FILE})
def posting_file(path: Named, query: FileQuery) -> Any:
    """The postings as a file that is written as the book was."""
    content = postings.FILE_WRITERS[query.format](postings.postings(ledger(), path.name))
    return send_file(io.BytesIO(content), "application/octet-stream", True, f"postings.{query.format}")


@routes.get("/stock-takes/<path:name>/not-posted", responses={200: Page[Difference]})
def not_posted(path: Named, query: Paging) -> Any:
    """The lines that the postings leave out, each with its reason."""
    return page_of(postings.postings(ledger(), path.name).not_posted, query, _difference)


def _period(stock_take: StockTake) -> dict[str, Any]:
    signed_ns = stock_take.signed_ns
    return {
        "name": stock_take.name,
        "from": clock().shown(stock_take.starts_ns),
        "until": clock().shown(stock_take.ends_ns),
        "locations": list(stock_take.locations),
        "state": "signed" if signed_ns else "cancelled" if stock_take.cancelled_by else "open",
        "signed_by": stock_take.signed_by,
        "signed_at": clock().shown(signed_ns) if signed_ns else None,
    }


def _difference(line: Line) -> dict[str, Any]:
    return exports.as_row(line, clock()) | as_lists(line.reasons)
