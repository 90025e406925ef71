"""The one conversion of the record, or of any part of it, to and from JSON's values.

Each dataclass becomes an object with its fields and its `DERIVED` properties. `reasons` becomes three lists:
the sentences, `reason_codes` and `reason_values`.
"""

from collections.abc import Callable
from dataclasses import Field, fields, is_dataclass
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.codes import as_lists, from_lists

Part = TypeVar("Part")
_Reader = Callable[[Any], Any]
_PLAIN = (str, int, float, bool, NoneType)
REASONS = tuple[Reason, ...]


def to_json(part: Any) -> Any:
    if type(part) in _PLAIN:
        return part
    if isinstance(part, Enum):
        return part.value
    if isinstance(part, tuple | list):
        return [to_json(each) for each in part]
    if isinstance(part, dict):
        return {name: to_json(each) for name, each in part.items()}
    if not is_dataclass(part):
        return part.item()  # a NumPy number
    row = {}
    for name, kind in carried_fields(type(part)).items():
        if kind != REASONS:
            row[name] = to_json(getattr(part, name))
        else:
            lists = as_lists(getattr(part, name))
            row.update(lists if name == "reasons" else {name: lists})
    return row | {name: to_json(getattr(part, name)) for name in getattr(part, "DERIVED", ())}


def from_json(kind: type[Part], row: Any) -> Part:
    """A field that the row lacks keeps its default, so rows from before it existed still open."""
    part: Part = _reader(kind)(row)  # type: ignore[arg-type]
    return part


def carried_fields(kind: Any) -> dict[str, Any]:
    """The name and type of each field but pixels, which take no part in comparisons either."""
    return _carried_fields(kind)


@cache
def _carried_fields(kind: type) -> dict[str, Any]:
    types = get_type_hints(kind)
    carried: list[Field[Any]] = [each for each in fields(kind) if each.compare]
    return {each.name: types[each.name] for each in carried}


def without_none(kind: Any) -> Any:
    """`X` for `X | None`."""
    is_optional = get_origin(kind) in (UnionType, Union)
    return next(each for each in get_args(kind) if each is not NoneType) if is_optional else kind


@cache
def _reader(kind: Any) -> _Reader:
    if kind == REASONS:
        return from_lists
    if (bare := without_none(kind)) != kind:
        read = _reader(bare)
        return read if read is _as_it_is else lambda value: None if value is None else read(value)
    if get_origin(kind) is tuple:
        read = _reader(get_args(kind)[0])
        return tuple if read is _as_it_is else lambda values: tuple(map(read, values))
    if not isinstance(kind, type) or get_origin(kind) or kind in _PLAIN:
        return _as_it_is
    if issubclass(kind, tuple):
        return lambda values: kind(*values)
    return _dataclass_reader(kind) if is_dataclass(kind) else kind


def _dataclass_reader(kind: type) -> _Reader:
    readers = {name: _reader(each) for name, each in carried_fields(kind).items()}
    converted = [(name, reader) for name, reader in readers.items() if reader is not _as_it_is]

    def read(row: dict[str, Any]) -> Any:
        given = {name: row[name] for name in readers if name in row}
        for name, reader in converted:
            if name in given:
                given[name] = reader(row if name == "reasons" else given[name])
        return kind(**given)

    return read


def _as_it_is(value: Any) -> Any:
    return value
