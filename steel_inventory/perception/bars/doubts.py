"""What is unclear about the size or shape of the bars, however well each end was seen."""

import numpy as np

from steel_inventory.domain.bars import SHAPES, Bundle
from steel_inventory.domain.reasons.bars import BarReason
from steel_inventory.domain.reasons.base import Reason, distinct
from steel_inventory.perception.bars import bundles
from steel_inventory.perception.bars.card import CounterCard
from steel_inventory.perception.bars.clustering import Centres
from steel_inventory.perception.bars.stacks import STRAY_BELOW

FEW_BARS = 4
_FAIR_FROM_PX = 10.0
_TWO_BUNDLES_FROM = 1.15
_TWO_SIZES_FROM = 1.45  # within one bundle, where perspective adds to it
_MIN_SHAPE_SHARE, _FIRM_SHAPE = 0.7, 0.9


def about(
    members: list[Centres], found: list[Bundle], card: CounterCard, given_shape: str | None
) -> tuple[Reason, ...]:
    counted = [(ends, bundle) for ends, bundle in zip(members, found, strict=True) if bundle.in_count]
    whole = [(ends, bundle) for ends, bundle in counted if len(ends) >= STRAY_BELOW] or counted[:1]
    reasons = []
    if sum(len(ends) for ends, _ in counted) < FEW_BARS:
        reasons.append(BarReason.FEW_ENDS(limit=FEW_BARS))

    widths = [float(np.median(ends.widths)) for ends, _ in whole]
    # Bundles that depth measures are told apart, and each is booked as what it is.
    are_measured = all(bundle.size_mm is not None for _, bundle in whole)
    bundles_differ = max(widths) > _TWO_BUNDLES_FROM * min(widths) and not are_measured
    if bundles_differ or any(_has_two_sizes(ends) for ends, _ in whole):
        reasons.append(BarReason.SIZES_DIFFER())
    if min(widths) < _FAIR_FROM_PX:
        reasons.append(BarReason.SOME_BARS_TOO_SMALL())

    if len({bundle.shape for _, bundle in whole}) > 1 and not are_measured:
        reasons.append(BarReason.SHAPE_UNCLEAR())
    for ends, bundle in whole:
        reasons += _about_the_shape(ends, bundle.shape, card, given=given_shape is not None)
    return distinct(reasons)


def _has_two_sizes(ends: Centres) -> bool:
    small, large = np.quantile(bundles.local_median(ends, ends.widths), [0.1, 0.9])
    return bool(large > _TWO_SIZES_FROM * small)


def _about_the_shape(ends: Centres, shape: str, card: CounterCard, given: bool) -> list[Reason]:
    reasons, shares = [], np.bincount(ends.shapes.argmax(axis=1)) / len(ends)
    firmly = np.bincount(ends.shapes.argmax(axis=1), ends.shapes.max(axis=1) >= _FIRM_SHAPE)
    if (firmly >= STRAY_BELOW).sum() > 1 or (not given and shares.max() < _MIN_SHAPE_SHARE):
        reasons.append(BarReason.SHAPE_UNCLEAR())
    if shape not in card.photographed_shapes:
        reasons.append(BarReason.SHAPE_ONLY_DRAWN(shape=shape))
    elif given and shape != (seen := SHAPES[int(shares.argmax())]):
        reasons.append(BarReason.OTHER_SHAPE(seen=seen, given=shape))
    return reasons
