"""Reasons to and from the three parallel lists that JSON and ROS messages carry."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from steel_inventory.domain import reasons as areas
from steel_inventory.domain.reasons.base import Cause, Reason, sentences
from steel_inventory.domain.reasons.records import RecordReason


@cache
def every_cause() -> tuple[Cause, ...]:
    for area in iter_modules(areas.__path__, f"{areas.__name__}."):
        import_module(area.name)
    return tuple(cause for area in Cause.__subclasses__() for cause in area)


def as_lists(reasons: Sequence[Reason]) -> dict[str, list[Any]]:
    return {
        "reasons": sentences(reasons),
        "reason_codes": [reason.cause.code for reason in reasons],
        "reason_values": [dict(reason.values) for reason in reasons],
    }


def from_lists(lists: Mapping[str, Any]) -> tuple[Reason, ...]:
    if not lists["reason_codes"]:
        return ()
    parts = zip(lists["reason_codes"], lists["reason_values"], lists["reasons"], strict=True)
    return tuple(_reason(*each) for each in parts)


@cache
def _causes_by_code() -> dict[str, Cause]:
    return {cause.code: cause for cause in every_cause()}


def _reason(code: str, values: Mapping[str, Any], sentence: str) -> Reason:
    """A code that this release does not have keeps the sentence that it was stored with."""
    cause = _causes_by_code().get(code)
    return Reason(cause, values) if cause else RecordReason.AS_WRITTEN(text=sentence)
