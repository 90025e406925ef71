"""Prometheus gauges that are worked out when they are asked for."""

from collections.abc import Mapping
from typing import Any

from prometheus_client.core import GaugeMetricFamily, Metric

PREFIX = "steel_inventory"


def gauge(name: str, meaning: str, samples: Mapping[Any, float] | float, *labels: str) -> Metric:
    """With `labels`, each sample's key is a tuple of their values."""
    family = GaugeMetricFamily(f"{PREFIX}_{name}", meaning, labels=labels)
    for values, number in samples.items() if isinstance(samples, Mapping) else [((), samples)]:
        family.add_metric(list(map(str, values)), number)
    return family
