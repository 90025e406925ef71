"""`serve`: the page."""

import argparse
import ipaddress
import os
import sys
import threading
from typing import Any

from steel_inventory.cli.arguments import Commands, add_command, add_ledger, add_model
from steel_inventory.domain.errors import InputError


def add_parser(commands: Commands) -> None:
    parser = add_command(commands, "serve", "open the page for counting, reviews and stock-takes", run)
    parser.add_argument(
        "--port", type=int, default=8000, metavar="N", help="default: %(default)s; 0 for any free one"
    )
    parser.add_argument(
        "--host",
        type=ipaddress.ip_address,
        default="127.0.0.1",
        metavar="ADDRESS",
        help="default: %(default)s",
    )
    parser.add_argument(
        "--tls-proxy", metavar="ADDRESS", help="the reverse proxy that phones reach it through"
    )
    add_ledger(parser)
    add_model(parser)


def run(args: argparse.Namespace) -> None:
    from waitress.server import create_server

    from steel_inventory.ledger.accounts import users
    from steel_inventory.ledger.storage.database import Ledger
    from steel_inventory.ledger.storage.housekeeping import Housekeeping
    from steel_inventory.perception.bars.counter import BarCounter
    from steel_inventory.perception.runtime import RuntimeSettings
    from steel_inventory.web.app import MAX_UPLOAD_BYTES, create_app

    if not 0 <= args.port <= 65535:
        raise InputError("--port must be from 0 to 65535")
    ledger = Ledger(args.ledger)
    counter = BarCounter.load(args.model, RuntimeSettings(threads=min(4, os.cpu_count() or 1)))
    app = create_app(ledger, counter, over_tls=bool(args.tls_proxy))
    # Up to this size the page explains its own limit. Beyond it, the server refuses to read the request.
    options: dict[str, Any] = {"max_request_body_size": 3 * MAX_UPLOAD_BYTES, "threads": 8}
    if args.tls_proxy:
        options |= {
            "trusted_proxy": args.tls_proxy,
            "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
        }
    try:
        server: Any = create_server(app, host=str(args.host), port=args.port, **options)
    except OSError as error:
        raise InputError(f"cannot listen on {args.host}:{args.port}: {error.strerror}") from error

    host = (
        "127.0.0.1" if args.host.is_unspecified else f"[{args.host}]" if args.host.version == 6 else args.host
    )
    address = f"http://{host}:{server.effective_port}"
    print(f"Serving {ledger.name} at {address}", file=sys.stderr)
    if not (args.host.is_loopback or args.tls_proxy):
        print(
            "warning: without TLS, passwords cross the network in the clear; see --tls-proxy", file=sys.stderr
        )
    with ledger.reading() as connection:
        if not users.names(connection):
            print(
                f"Make the first account at {address}/first-account/{app.config['FIRST_ACCOUNT_KEY']}",
                file=sys.stderr,
            )
    Housekeeping(ledger).start(threading.Event())
    server.run()
