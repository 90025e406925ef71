"""`serve`: the page."""

import ipaddress
import os
import threading
from typing import Annotated, Any

from cyclopts import Parameter, validators
from waitress.server import create_server

from steel_inventory.cli.options import LedgerPlace, Model, model_folder, tell
from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.housekeeping import Housekeeping
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.perception.bars.counter import BarCounter
from steel_inventory.perception.runtime import RuntimeSettings
from steel_inventory.services import accounts
from steel_inventory.services.fleet.served_counter import ServedCounter
from steel_inventory.services.warm_up import WarmUp
from steel_inventory.web.app import MAX_UPLOAD_BYTES, create_app


def serve(
    *,
    port: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=65535))] = 8000,
    host: str = "127.0.0.1",
    tls_proxy: str | None = None,
    place: LedgerPlace = None,
    model: Model = None,
) -> None:
    """Open the page for counting, reviews and stock-takes.

    Args:
        port: 0 takes any free one.
        host: The address to listen on.
        tls_proxy: The address of the reverse proxy that phones reach it through.
    """
    try:
        listening = ipaddress.ip_address(host)
    except ValueError as error:
        raise InputError(f"--host: {error}") from error
    ledger = Ledger(place)
    threads = min(4, os.cpu_count() or 1)
    counter = BarCounter.load(model_folder(model), RuntimeSettings(threads=threads))
    released = None if model else ServedCounter(ledger, counter, threads)
    app = create_app(ledger, counter, over_tls=bool(tls_proxy), released=released)
    # Up to this size the page explains its own limit. Beyond it, the server refuses to read the request.
    options: dict[str, Any] = {"max_request_body_size": 3 * MAX_UPLOAD_BYTES, "threads": 8}
    if tls_proxy:
        options |= {"trusted_proxy": tls_proxy, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    try:
        server: Any = create_server(app, host=host, port=port, **options)
    except OSError as error:
        raise InputError(f"cannot listen on {host}:{port}: {error.strerror}") from error

    WarmUp(ledger).start(threading.Event())
    shown = "127.0.0.1" if listening.is_unspecified else f"[{host}]" if listening.version == 6 else host
    address = f"http://{shown}:{server.effective_port}"
    tell(f"Serving {ledger.name} at {address}")
    if not (listening.is_loopback or tls_proxy):
        tell("warning: without TLS, passwords cross the network in the clear; see --tls-proxy")
    if not accounts.has_any(ledger):
        tell(f"Make the first account at {address}/first-account/{app.config['FIRST_ACCOUNT_KEY']}")
    Housekeeping(ledger).start(threading.Event())
    server.run()
