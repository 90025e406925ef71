"""What every route needs: the ledger, the caller, pages of lists, and writes that may be repeated."""

import csv
import hashlib
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from typing import Annotated, Any, Generic, ParamSpec, TypeVar
from urllib.parse import quote, urlencode

from flask import current_app, g, request
from flask_openapi3.blueprint import APIBlueprint
from flask_openapi3.models.tag import Tag
from pydantic import BaseModel, ConfigDict, Field

from steel_inventory.domain.roles import Actor
from steel_inventory.domain.site_clock import SiteClock
from steel_inventory.ledger.importing.mapping import Question
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import repeated_writes, site_time

Item = TypeVar("Item")
Arguments = ParamSpec("Arguments")
Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Moment = Annotated[
    str | None, Field(description="ISO 8601, in the site's time zone unless it has an offset.")
]


class Input(BaseModel):
    """A misspelt field is refused, since ignoring it would store something else than was meant."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Paging(Input):
    limit: int = Field(500, ge=1, le=5000)
    offset: int = Field(0, ge=0, le=10**9)


class Keyed(BaseModel):
    key: str | None = Field(
        None, alias="Idempotency-Key", description="Sent twice with one key, it is stored once."
    )


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None = Field(description="The path of the next page, or null on the last.")


class Problem(BaseModel):
    error: str
    questions: list[Question] = Field(default=[], description="About a file. Answer each in `map`.")


def routes_about(topic: str) -> APIBlueprint:
    return APIBlueprint(
        topic,
        __name__,
        abp_tags=[Tag(name=topic)],
        abp_security=[{"token": []}],
        abp_responses={"default": Problem},
    )


def ledger() -> Ledger:
    site: Ledger = current_app.config["LEDGER"]
    return site


def actor() -> Actor:
    caller: Actor = g.actor
    return caller


def clock() -> SiteClock:
    if "clock" not in g:
        g.clock = site_time.clock_of(ledger())
    found: SiteClock = g.clock
    return found


def page_of(
    items: Sequence[Item], paging: Paging, row: Callable[[Item], Any], skipped: int = 0, **pinned: str
) -> dict[str, Any]:
    """`skipped` is how many the service has already left out. `pinned` holds for the next page too."""
    rest = items[paging.offset - skipped :]
    query = request.args.to_dict() | pinned | {"offset": str(paging.offset + paging.limit)}
    following = f"{quote(request.root_path + request.path)}?{urlencode(query)}"
    return {
        "items": list(map(row, rest[: paging.limit])),
        "next": following if rest[paging.limit :] else None,
    }


def stored_once(route: Callable[Arguments, tuple[Any, int]]) -> Callable[Arguments, tuple[Any, int]]:
    @wraps(route)
    def keyed(*arguments: Arguments.args, **named: Arguments.kwargs) -> tuple[Any, int]:
        key = request.headers.get("Idempotency-Key")
        if key is None:
            return route(*arguments, **named)
        sent = hashlib.sha256(f"{request.method} {request.full_path}\n".encode() + request.get_data())
        return repeated_writes.once(
            ledger(), actor(), key, sent.hexdigest(), lambda: route(*arguments, **named)
        )

    return keyed


def as_file(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> bytes:
    """JSON rows pass through the same checks as a file's. Row 2 is the first of them."""
    file = io.StringIO()
    writer = csv.DictWriter(file, columns)
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue().encode()
