"""Counting requests for the server's metrics."""

import time

from flask import Flask, Response, g, request

from steel_inventory.services.fleet.server_metrics import ServerMetrics


def count_requests(app: Flask, metrics: ServerMetrics, prefix: str = "") -> None:
    """By blueprint and never by path, so that callers cannot make new labels."""

    def begin() -> None:
        g.begun = time.monotonic()

    def count(response: Response) -> Response:
        seconds = time.monotonic() - g.begun
        metrics.count_request(f"{prefix}{request.blueprint or 'other'}", response.status_code, seconds)
        return response

    app.config["METRICS"] = metrics
    app.before_request_funcs.setdefault(None, []).insert(0, begin)  # before any guard can refuse
    app.after_request(count)
