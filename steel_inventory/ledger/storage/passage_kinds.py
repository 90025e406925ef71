"""A passage's `what_passed`: one text for all passages that change the stock alike."""

import json
from dataclasses import replace

from steel_inventory.domain.inspection import Direction, Inspection, Kind
from steel_inventory.domain.observation import Basis, Observation, Quantity
from steel_inventory.domain.status import Status

KINDS_KEPT = 2**16  # by those who remember what each kind means


def kind_of(passage: Inspection) -> str:
    loads = [
        [each.item, each.code, each.count, each.shape, each.size_mm, each.size_uncertainty_mm, *each.labels]
        for each in passage.observations
    ]
    return json.dumps([passage.status.value, passage.direction.value, passage.is_load, loads])


def example_of(kind: str) -> Inspection:
    status, direction, is_load, loads = json.loads(kind)
    observations = []
    for item, code, count, shape, size_mm, uncertainty_mm, *labels in loads:
        quantity = None if count is None else Quantity.exactly(count, Basis.SEEN)
        observations.append(Observation(item, quantity, code, shape, size_mm, uncertainty_mm, tuple(labels)))
    passage = Inspection(
        Kind.PASSAGE, status=Status(status), direction=Direction(direction), is_load=is_load, id=""
    )
    return replace(passage, observations=tuple(observations))
