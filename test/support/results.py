"""Answers of the models, for tests of the logic that follows them."""

from steel_inventory.domain.bars import Bar, BarCount, Bundle, Region
from steel_inventory.domain.classification import Classification
from steel_inventory.domain.reasons.bars import BarReason
from steel_inventory.domain.reasons.items import ItemReason
from steel_inventory.domain.status import Status


def seen(item, status="identified", probability=0.95):
    if item is None:
        reasons = (ItemReason.OUTSIDE_CATALOGUE(),)
        return Classification(Status.UNKNOWN, None, {"unknown": 0.9, "bars": 0.1}, reasons, True, "hash")
    reasons = () if status == "identified" else (ItemReason.NOT_APPROVED(item=item),)
    probabilities = {item: probability, "unknown": 1 - probability}
    return Classification(Status(status), item, probabilities, reasons, True, "hash")


def counted(count, status="counted", sizes_mm=(None,)):
    """A bundle of `count` bars for each size."""
    if count is None:
        return BarCount(Status.NO_BARS, (BarReason.NO_BAR_ENDS(),), None, (), (), "hash")
    reasons = () if status == "counted" else (BarReason.DOUBTFUL_BARS(bars=1),)
    bundles = tuple(
        Bundle(count, "round", Region(100 * number, 0, 90, 90), size, size and size / 10)
        for number, size in enumerate(sizes_mm)
    )
    bars = tuple(Bar(10, 10, 20, 0.9, False, number) for number in range(len(bundles)) for _ in range(count))
    return BarCount(Status(status), reasons, "round", bars, (), "hash", bundles)
