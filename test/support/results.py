"""Answers of the models, for tests of the logic that follows them."""

from steel_inventory.domain.bars import Bar, BarCount
from steel_inventory.domain.classification import Classification


def seen(item, status="identified", probability=0.95):
    if item is None:
        return Classification(
            "unknown", None, {"unknown": 0.9, "bars": 0.1}, ("unlike anything",), True, "hash"
        )
    reasons = () if status == "identified" else ("in doubt",)
    return Classification(
        status, item, {item: probability, "unknown": 1 - probability}, reasons, True, "hash"
    )


def counted(count, status="counted"):
    if count is None:
        return BarCount("no_bars", ("no bar ends seen",), None, (), (), "hash")
    reasons = () if status == "counted" else ("doubtful bars: 1",)
    return BarCount(status, reasons, "round", (Bar(10, 10, 20, 0.9, False),) * count, (), "hash")
