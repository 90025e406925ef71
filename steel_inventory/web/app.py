"""The Flask application: its guards, and how errors reach a person."""

from typing import Any

from flask import Flask, Response, abort, current_app, jsonify, render_template, request, url_for
from flask_wtf.csrf import CSRFError, CSRFProtect
from werkzeug.exceptions import HTTPException
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from steel_inventory.api.app import API_PREFIX, create_api
from steel_inventory.domain.errors import InputError, NotFound
from steel_inventory.domain.reasons.base import sentences
from steel_inventory.domain.roles import NotAllowed
from steel_inventory.ledger.accounts.sessions import LIFETIME, cookie_secret
from steel_inventory.ledger.importing.mapping import without_options
from steel_inventory.ledger.reconciliation.manual_entries import AlreadySettled
from steel_inventory.ledger.storage.database import Ledger, LedgerError
from steel_inventory.perception.bars.counter import BarCounter
from steel_inventory.services.fleet.background_trials import BackgroundTrials
from steel_inventory.services.fleet.served_counter import ServedCounter
from steel_inventory.services.fleet.server_metrics import ServerMetrics
from steel_inventory.services.reports import contents, seen_as
from steel_inventory.services.upkeep import is_for_practice
from steel_inventory.web import (
    access,
    accounts,
    books,
    count_lists,
    cycle_counts,
    fleet,
    labels,
    lines,
    locations,
    models,
    photos,
    postings,
    records,
    reviews,
    shared_references,
    site_time,
    stock,
    stock_takes,
)
from steel_inventory.web.request_metrics import count_requests

MAX_UPLOAD_BYTES = 40_000_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_STATUSES = {NotAllowed: 403, NotFound: 404, AlreadySettled: 409, LedgerError: 503}


def create_app(
    ledger: Ledger, counter: BarCounter, over_tls: bool = False, released: ServedCounter | None = None
) -> Flask:
    """With `released`, photos are counted by the counter that is released, if one is."""
    app = Flask(__name__)
    app.config.update(
        LEDGER=ledger,
        COUNTER=counter,
        RELEASED_COUNTER=released,
        TRIALS=BackgroundTrials(ledger),
        IS_PRACTICE=is_for_practice(ledger),
        SECRET_KEY=cookie_secret(ledger),
        MAX_CONTENT_LENGTH=MAX_UPLOAD_BYTES,
        PERMANENT_SESSION_LIFETIME=LIFETIME,
        SESSION_COOKIE_NAME="steel_inventory",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=over_tls,
        WTF_CSRF_TIME_LIMIT=None,  # as long as the session: checking 2,000 markers takes a while
    )
    access.guard(app)
    CSRFProtect(app)
    for part in (
        accounts,
        books,
        count_lists,
        cycle_counts,
        fleet,
        labels,
        lines,
        locations,
        models,
        photos,
        postings,
        records,
        reviews,
        shared_references,
        site_time,
        stock,
        stock_takes,
    ):
        app.register_blueprint(part.pages)
    app.jinja_env.filters.update(
        without_options=without_options,
        words=lambda name: str(name).replace("_", " "),
        contents=contents,
        seen_as=seen_as,
        sentences=sentences,
    )
    app.jinja_env.globals.update(this_page=_this_page)
    app.before_request(_refuse_nul)
    app.before_request(_follow_releases)
    app.after_request(_finished)
    for kind in (HTTPException, InputError, LedgerError):
        app.register_error_handler(kind, _explain)
    api = create_api(ledger, MAX_UPLOAD_BYTES)
    api.after_request(_with_safe_headers)
    count_requests(app, metrics := ServerMetrics(ledger))
    count_requests(api, metrics, prefix="api/")
    app.wsgi_app = DispatcherMiddleware(app.wsgi_app, {API_PREFIX: api})  # type: ignore[method-assign]
    return app


def _this_page(**changes: Any) -> str:
    kept: dict[str, Any] = {
        name: value for name, value in request.args.items() if name.isalpha() and name != "endpoint"
    }
    return url_for(request.endpoint or "", **(kept | changes))


def _refuse_nul() -> None:
    """PostgreSQL cannot even search for it."""
    if any("\0" in text for text in (request.path, *request.values.values())):
        abort(400)


def _follow_releases() -> None:
    if request.blueprint == "photos" and (released := current_app.config["RELEASED_COUNTER"]):
        current_app.config["COUNTER"] = released.get()


def _finished(response: Response) -> Response:
    if response.location and request.accept_mimetypes.best == "application/json":
        response = jsonify(next=response.location)  # a form sent in the background goes there itself
    return _with_safe_headers(response)


def _with_safe_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _explain(error: Exception) -> tuple[Any, int]:
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)
    message = str(error)
    if isinstance(error, HTTPException):
        status = error.code or 500
        plainly = {
            413: f"uploads may be at most {MAX_UPLOAD_BYTES // 10**6} MB",
            429: "too many attempts; wait a few minutes",
        }
        message = (
            "this form has expired; reload the page"
            if isinstance(error, CSRFError)
            else plainly.get(status, error.description or "")
        )
    elif isinstance(error, LedgerError):
        current_app.logger.error(message)
        message = "the ledger's database failed, and nothing was stored; the server's log has the cause"
    if request.accept_mimetypes.best == "application/json":
        return {"error": message}, status
    return render_template("error.html", message=message), status
