"""What this process has worked out from a ledger, so that the next reader does only what is new.

Every answer is the one that the asker's own snapshot gives when it is worked out afresh. Writers use what is
remembered but add nothing, since they may roll back. Callers share the values, and must not change them.
"""

import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from typing import Any, TypeVar

from sqlalchemy import Connection, or_, select

from steel_inventory.ledger.bulk_work import bulk_work
from steel_inventory.ledger.storage.schema.record_tables import entries
from steel_inventory.ledger.storage.versions import Version, touched_between

Value = TypeVar("Value")
Only = Collection[str] | None  # some locations, or None for all
_KEYS_A_TOPIC, _LARGE_KEYS_A_TOPIC = 64, 4
_LARGE_FROM = 2000  # locations or lines
_STATES_A_KEY = 8  # a slow reader's snapshot is older than the newest state


@dataclass(frozen=True)
class _State:
    version: Version
    moments_ns: Sequence[int]
    by_location: Mapping[str, Any]


@dataclass
class _Slot:
    # Readers who ask at the same time wait for the first, instead of all doing its work.
    lock: threading.Lock = field(default_factory=threading.Lock)
    given: object = None
    states: deque[_State] = field(default_factory=lambda: deque(maxlen=_STATES_A_KEY))
    constant: Any = None
    is_large: bool = False


class Memory:
    """Of each topic, the keys that were used last. Many cycle counts do not push out the whole site."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._topics: dict[str, OrderedDict[Hashable, _Slot]] = {}

    def slot(self, topic: str, key: Hashable) -> _Slot:
        with self._lock:
            slots = self._topics.setdefault(topic, OrderedDict())
            slots.setdefault(key, _Slot())
            slots.move_to_end(key)
            large = [each for each, slot in slots.items() if slot.is_large]
            for oldest in {*large[:-_LARGE_KEYS_A_TOPIC], *list(slots)[:-_KEYS_A_TOPIC]}:
                del slots[oldest]
            return slots[key]


def constant(connection: Connection, topic: str, key: Hashable, work_out: Callable[[], Value]) -> Value:
    """For what never changes, such as a book's lines. `key` must hold the moment at which it was stored."""
    slot = _memory_of(connection).slot(topic, key)
    if _is_writing(connection):
        return work_out() if slot.constant is None else slot.constant
    with slot.lock:
        if slot.constant is None:
            with bulk_work():
                slot.constant = work_out()
            slot.is_large = not isinstance(slot.constant, Sized) or len(slot.constant) >= _LARGE_FROM
        value: Value = slot.constant
        return value


def per_location(
    connection: Connection,
    topic: str,
    work_out: Callable[[Only], Mapping[str, Value]],
    *,
    key: Hashable = None,
    given: object = None,
    moments_ns: Sequence[int] = (),
) -> Mapping[str, Value]:
    """`work_out(None)`, from an earlier answer and `work_out` of the locations that have changed since.

    A location's value may depend on three things: on its own records, on the side of each of `moments_ns`
    on which they lie, and on `given`. With another `given`, all is worked out again.
    """
    slot, version = _memory_of(connection).slot(topic, key), Version.seen_by(connection)

    def brought_up_to_date(states: Sequence[_State]) -> Mapping[str, Value]:
        earlier = next((state for state in reversed(states) if version.includes(state.version)), None)
        if earlier is None:
            with bulk_work():
                return work_out(None)
        changed = touched_between(connection, earlier.version, version)
        changed |= _with_records_between(connection, earlier.moments_ns, moments_ns)
        return _updated(earlier.by_location, changed, work_out(changed)) if changed else earlier.by_location

    if _is_writing(connection):
        # It must not wait for a reader while others wait for it.
        if not slot.lock.acquire(timeout=0.1):
            return work_out(None)
        states = list(slot.states) if slot.given == given else []
        slot.lock.release()
        return brought_up_to_date(states)
    with slot.lock:
        by_location = brought_up_to_date(slot.states if slot.given == given else ())
        newest = slot.states[-1].version if slot.states else version
        if version.includes(newest) or version.origin != newest.origin:
            if slot.given != given:
                slot.states.clear()
            slot.given, slot.is_large = given, len(by_location) >= _LARGE_FROM
            slot.states.append(_State(version, moments_ns, by_location))
        return by_location


def _updated(before: Mapping[str, Value], changed: set[str], anew: Mapping[str, Value]) -> dict[str, Value]:
    after = {**before, **anew}
    for gone in changed.difference(anew):
        after.pop(gone, None)
    return after


def _with_records_between(
    connection: Connection, before_ns: Sequence[int], now_ns: Sequence[int]
) -> set[str]:
    spans = [(min(pair), max(pair)) for pair in zip(before_ns, now_ns, strict=True) if pair[0] != pair[1]]
    if not spans:
        return set()
    crossed = or_(*(entries.c.stamp_ns.between(*span) for span in spans))
    rows = connection.execute(select(entries.c.location, entries.c.to_location).where(crossed).distinct())
    return {place for row in rows for place in row if place}


def _memory_of(connection: Connection) -> Memory:
    memory: Memory = connection.get_execution_options()["memory"]
    return memory


def _is_writing(connection: Connection) -> bool:
    return bool(connection.get_execution_options().get("is_writing"))
