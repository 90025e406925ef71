"""The API as an application of its own: tokens instead of logins, and JSON for every answer."""

from typing import Any

from flask import Response, abort, current_app, g, jsonify, request
from flask_openapi3.models.info import Info
from flask_openapi3.models.server import Server
from flask_openapi3.openapi import OpenAPI
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from steel_inventory.api import books, cycle_counts, fleet, lists, movements, reviews, stock_takes, work
from steel_inventory.api.context import Problem, ledger
from steel_inventory.domain.errors import InputError, NotFound
from steel_inventory.domain.roles import NotAllowed
from steel_inventory.ledger.importing.mapping import NotImported, without_options
from steel_inventory.ledger.reconciliation.concurrent_edits import AlreadySettled
from steel_inventory.ledger.storage.database import Ledger, LedgerError
from steel_inventory.services import accounts
from steel_inventory.services.repeated_writes import KeyReused
from steel_inventory.services.work import LeaseLost, ReportedOtherwise

API_PREFIX = "/api/v1"
_STATUSES = {
    NotAllowed: 403,
    NotFound: 404,
    AlreadySettled: 409,
    KeyReused: 409,
    LeaseLost: 409,
    ReportedOtherwise: 409,
}
_FAULTS_SHOWN = 10


def create_api(site: Ledger, max_bytes: int) -> OpenAPI:
    api = OpenAPI(
        __name__,
        info=Info(title="Steel Inventory", version="1", description="Books in, and postings out."),
        servers=[Server(url=API_PREFIX)],
        security_schemes={"token": {"type": "http", "scheme": "bearer"}},
        validation_error_status=400,
        validation_error_model=Problem,
        validation_error_callback=_explain_invalid,
        doc_ui=False,
        static_folder=None,
    )
    api.config.update(LEDGER=site, MAX_CONTENT_LENGTH=max_bytes)
    api.json.sort_keys = False  # type: ignore[attr-defined]
    for part in (books, lists, movements, stock_takes, reviews, work, cycle_counts, fleet):
        api.register_api(part.routes)
    api.add_url_rule("/openapi.json", "description", lambda: _description(api))
    api.add_url_rule("/", "index", lambda: {"description": f"{API_PREFIX}/openapi.json"})
    api.before_request(_require_token)
    for kind in (HTTPException, InputError, LedgerError):
        api.register_error_handler(kind, _explain)
    return api


def _description(api: OpenAPI) -> dict[str, Any]:
    """The library describes a 400 as a list of errors. Ours is one error, like every other refusal."""
    description: dict[str, Any] = api.api_doc
    for operations in description["paths"].values():
        for operation in operations.values():
            operation["responses"].pop("400", None)
    return description


def _require_token() -> None:
    if request.endpoint == "description":
        return
    sent = request.authorization
    g.actor = (
        accounts.with_token(ledger(), sent.token) if sent and sent.type == "bearer" and sent.token else None
    )
    if g.actor is None:
        abort(401, "send a valid token, as 'Authorization: Bearer TOKEN'")
    if any("\0" in text for text in (request.path, *request.args.values())):
        abort(400, "the address holds a NUL")
    if request.is_json:
        request.get_json()  # names the cause if it is not JSON


def _explain(error: Exception) -> tuple[Any, int, dict[str, str]]:
    if isinstance(error, HTTPException):
        headers = {"WWW-Authenticate": "Bearer"} if error.code == 401 else {}
        return {"error": error.description}, error.code or 500, headers
    if isinstance(error, LedgerError):
        current_app.logger.error(error)
        return {"error": "the ledger's database failed; send it again later, with the same key"}, 503, {}
    problem = Problem(error=without_options(str(error)))
    if isinstance(error, NotImported):
        problem = Problem(error=problem.error, questions=error.questions)
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)
    return problem.model_dump(exclude_defaults=True), status, {}


def _explain_invalid(error: ValidationError) -> Response:
    faults = [f"{'.'.join(map(str, each['loc'])) or 'the body'}: {each['msg']}" for each in error.errors()]
    response = jsonify(error="; ".join(faults[:_FAULTS_SHOWN]))
    response.status_code = 400
    return response
