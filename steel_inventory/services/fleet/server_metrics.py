"""The server's metrics for Prometheus. No label holds a location, an item, a person or a message."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import Metric
from prometheus_client.registry import Collector

from steel_inventory.ledger import pruning
from steel_inventory.ledger.storage.database import Ledger, LedgerError
from steel_inventory.services import stock_takes
from steel_inventory.services.fleet import health
from steel_inventory.services.fleet.gauges import PREFIX, gauge
from steel_inventory.services.fleet.health import RigHealth
from steel_inventory.services.fleet.stock_take_map import map_of

_SECONDS = (0.05, 0.25, 1, 5, 30)


class ServerMetrics(Collector):
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._registry = ledger, CollectorRegistry()
        self._requests = Histogram(
            f"{PREFIX}_http_request_seconds",
            "Requests to the page and the API.",
            ["part", "status"],
            buckets=_SECONDS,
            registry=self._registry,
        )
        ProcessCollector(registry=self._registry)
        self._registry.register(self)

    def count_request(self, part: str, status: int, seconds: float) -> None:
        self._requests.labels(part, f"{status // 100}xx").observe(seconds)

    def as_text(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        try:
            found = [*self._of_the_rigs(), *self._of_the_ledger(), *self._of_the_stock_take()]
        except LedgerError:
            found = []
        yield gauge("ledger_up", "1 if the ledger could be read.", bool(found))
        yield from found

    def _of_the_rigs(self) -> Iterator[Metric]:
        rigs = {each.report.rig: each for each in health.every_rig(self._ledger)}
        in_use = [(name, rig, model) for name, rig in rigs.items() for model in rig.report.models]
        healths = {(name, each): rig.health is each for name, rig in rigs.items() for each in RigHealth}
        yield gauge("fleet_health", "1 for the health that a rig is in.", healths, "rig", "health")
        silences = {(name,): rig.silent_sec for name, rig in rigs.items()}
        yield gauge("fleet_silent_seconds", "Since a rig's last report.", silences, "rig")
        clocks = {(name,): rig.clock_ahead_sec for name, rig in rigs.items()}
        yield gauge("fleet_clock_ahead_seconds", "A rig's clock, against the database's.", clocks, "rig")
        waiting = {(name,): rig.report.waiting for name, rig in rigs.items()}
        yield gauge("fleet_records_waiting", "To be forwarded, as of a rig's last report.", waiting, "rig")
        hashes = {(name, model.kind, model.hash): 1 for name, _, model in in_use}
        yield gauge("fleet_model_info", "The models in use.", hashes, "rig", "kind", "hash")
        behind = {(name, model.kind): rig.is_behind(model) for name, rig, model in in_use}
        yield gauge("fleet_model_behind", "1 if it is not the released one.", behind, "rig", "kind")

    def _of_the_ledger(self) -> Iterator[Metric]:
        with self._ledger.reading() as connection:
            stored, limit = pruning.stored_bytes(connection), pruning.limit_bytes(connection)
        yield gauge("ledger_pictures_bytes", "The size of all pictures.", stored)
        yield gauge("ledger_pictures_limit_bytes", "Beyond it, the oldest are removed.", limit)

    def _of_the_stock_take(self) -> Iterator[Metric]:
        running = stock_takes.find(self._ledger, None)
        yield gauge("stock_take_running", "1 while a stock-take runs.", running.is_open)
        counts = map_of(self._ledger, running.name).counts if running.is_open else {}
        by_state = {(state,): count for state, count in counts.items()}
        yield gauge("stock_take_locations", "Those of the running stock-take.", by_state, "state")
