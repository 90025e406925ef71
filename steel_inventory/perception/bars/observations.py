"""A count of bars as the record's observations: one for each bundle in the count."""

from steel_inventory.domain.bars import BarCount
from steel_inventory.domain.classification import BARS
from steel_inventory.domain.observation import Basis, Observation, Quantity
from steel_inventory.domain.status import Status
from steel_inventory.perception.bars.stacks import STRAY_BELOW


def bundles_observed(result: BarCount, view: int) -> tuple[Observation, ...]:
    """In a count that a person will check anyway, stray ends go with the largest bundle."""
    is_sure = result.status is Status.COUNTED
    bundles = [bundle for bundle in result.bundles if bundle.in_count]
    strays = [] if is_sure else [bundle for bundle in bundles[1:] if bundle.count < STRAY_BELOW]
    return tuple(
        Observation(
            item=BARS,
            quantity=Quantity.exactly(
                bundle.count + (sum(stray.count for stray in strays) if bundle is bundles[0] else 0),
                Basis.SEEN if is_sure else Basis.SUGGESTED,
            ),
            shape=bundle.shape,
            size_mm=bundle.size_mm,
            size_uncertainty_mm=bundle.size_uncertainty_mm,
            labels=bundle.labels,
            view=view,
            box=tuple(bundle.box),
            reasons=result.reasons,
        )
        for bundle in bundles
        if bundle not in strays
    )
