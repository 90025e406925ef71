"""A rig's metrics for Prometheus. No label holds a location, an item, a person or a message."""

import time
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, start_http_server
from prometheus_client.core import Metric
from prometheus_client.registry import Collector

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import Inspection
from steel_inventory.domain.status import DOUBTS, Status
from steel_inventory.services.fleet.gauges import PREFIX, gauge
from steel_inventory.services.fleet.link import FleetLink

_RESULTS = (Status.COUNTED, Status.ESTIMATED, Status.IDENTIFIED, Status.EMPTY, *DOUBTS)
_SECONDS = (1, 2, 5, 10, 15, 20, 30, 45, 60, 120, 300)


class RigMetrics(Collector):
    def __init__(self, link: FleetLink) -> None:
        self._link, self._started_ns = link, time.time_ns()
        registry = self.registry = CollectorRegistry()
        self._inspections = Counter(
            f"{PREFIX}_rig_inspections", "Inspections by result.", ["status"], registry=registry
        )
        self._reasons = Counter(
            f"{PREFIX}_rig_reasons", "Inspections that had this reason.", ["code"], registry=registry
        )
        self._seconds = Histogram(
            f"{PREFIX}_rig_inspection_seconds",
            "From its start until stored.",
            buckets=_SECONDS,
            registry=registry,
        )
        for status in _RESULTS:
            self._inspections.labels(status.value)
        ProcessCollector(registry=registry)
        registry.register(self)

    def serve(self, host: str, port: int) -> None:
        try:
            start_http_server(port, host, self.registry)
        except OSError as error:
            raise InputError(f"metrics: cannot listen on {host}:{port}: {error.strerror}") from error

    def count(self, inspection: Inspection) -> None:
        self._inspections.labels(inspection.status.value).inc()
        for code in {reason.cause.code for reason in inspection.reasons}:
            self._reasons.labels(code).inc()
        if inspection.stamp_ns >= self._started_ns:  # not one that a crash left open
            self._seconds.observe((time.time_ns() - inspection.stamp_ns) / 1e9)

    def collect(self) -> Iterator[Metric]:
        report = self._link.report()
        yield gauge("rig_ready", "1 if every part of the rig can work.", not report.lacking)
        yield gauge(
            "rig_part_lacking", "A part that cannot work.", {(part,): 1 for part in report.lacking}, "part"
        )
        yield gauge("rig_records_waiting", "Records that wait to be forwarded.", report.waiting)
        yield gauge("rig_references", "References in use.", report.references)
        yield gauge(
            "rig_last_contact_timestamp_seconds",
            "When the ledger last took a report.",
            self._link.last_contact,
        )
        in_use = {(each.kind.value, each.hash): 1 for each in report.models}
        yield gauge("rig_model_info", "The models in use.", in_use, "kind", "hash")
        refused = {(each.kind.value,): bool(each.problem) for each in report.models}
        yield gauge("rig_model_refused", "1 if the released model could not be used.", refused, "kind")
