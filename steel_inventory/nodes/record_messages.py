"""The one conversion of the record, or of any part of it, to and from ROS messages.

A field goes into the message's field of the same name. None is NaN, -1, an empty text or a blank message.
"""

import json
import math
from dataclasses import is_dataclass
from enum import Enum
from typing import Any, TypeVar, get_args, get_origin

from steel_inventory import msg
from steel_inventory.devices.image_messages import stamp_ns
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.codes import as_lists, from_lists
from steel_inventory.domain.record_json import REASONS, carried_fields, from_json, to_json, without_none
from steel_inventory.nodes.frame_messages import header

Part = TypeVar("Part")
_MESSAGE_NAMES = {"View": "Finding", "Suspect": "Bar", "Intrinsics": "Lens"}
_FIELD_NAMES = {"views": "findings", "gate": "verdict"}
_IN_THE_HEADER = ("stamp_ns", "frame_id")
_NONE = {float: math.nan, int: -1, str: ""}


def to_message(part: Any, stamped: Any = None) -> Any:
    """`stamped` is the header for a part that has no stamp of its own, such as a model's answer."""
    if hasattr(part, "stamp_ns"):
        stamped = header(part.stamp_ns, getattr(part, "frame_id", ""))
    values: dict[str, Any] = {}
    for name, kind in carried_fields(type(part)).items():
        value = getattr(part, name)
        if name == "reasons":
            lists = as_lists(value)
            values |= lists | {"reason_values": [json.dumps(each) for each in lists["reason_values"]]}
        elif name == "probabilities":
            values |= {"items": list(value), "probabilities": list(value.values())}
        elif name not in _IN_THE_HEADER:
            values[_FIELD_NAMES.get(name, name)] = _sent(value, without_none(kind), stamped)
    message = _message_type(type(part))(**values)
    for name in getattr(part, "DERIVED", ()):
        if (value := getattr(part, name)) is not None:  # otherwise the message's default says so
            setattr(message, name, value)
    if stamped is not None and hasattr(message, "header"):
        message.header = stamped
    return message


def from_message(kind: type[Part], message: Any) -> Part:
    values: dict[str, Any] = {}
    for name, field_kind in carried_fields(kind).items():
        if name == "reasons":
            values[name] = reasons_in(message)
        elif name == "probabilities":
            values[name] = dict(zip(message.items, message.probabilities, strict=True))
        elif name in _IN_THE_HEADER:
            values[name] = stamp_ns(message) if name == "stamp_ns" else message.header.frame_id
        else:
            value, bare = getattr(message, _FIELD_NAMES.get(name, name)), without_none(field_kind)
            values[name] = None if bare != field_kind and _is_none(value, bare) else _received(value, bare)
    return kind(**values)


def reasons_in(message: Any) -> tuple[Reason, ...]:
    lists = {"reasons": message.reasons, "reason_codes": message.reason_codes}
    return from_lists(lists | {"reason_values": map(json.loads, message.reason_values)})


def _message_type(kind: type) -> Any:
    return getattr(msg, _MESSAGE_NAMES.get(kind.__name__, kind.__name__))


def _sent(value: Any, kind: Any, stamped: Any) -> Any:
    if value is None:
        has_a_message = is_dataclass(kind) and kind is not CountingArea
        return _message_type(kind)() if has_a_message else _NONE.get(kind, "")
    if kind == REASONS:
        return json.dumps(as_lists(value))
    if isinstance(value, CountingArea):
        return json.dumps(to_json(value))
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, tuple | list):
        return [_sent(each, get_args(kind)[0] if get_args(kind) else int, stamped) for each in value]
    return to_message(value, stamped) if is_dataclass(value) else kind(value)


def _is_none(value: Any, kind: Any) -> bool:
    return bool(math.isnan(value) if kind is float else value == _sent(None, kind, None))


def _received(value: Any, kind: Any) -> Any:
    if kind == REASONS:
        return from_lists(json.loads(value))
    if get_origin(kind) is tuple:
        return tuple(_received(each, get_args(kind)[0]) for each in value)
    if kind is CountingArea:
        return from_json(CountingArea, json.loads(value))
    if issubclass(kind, tuple):
        return kind(*map(int, value))
    return from_message(kind, value) if hasattr(kind, "__dataclass_fields__") else kind(value)
