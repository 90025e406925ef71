"""Damaged inputs, and a cap on what reading one may cost."""

import json
import resource
import signal
from contextlib import contextmanager

import psutil
from hypothesis import strategies as st

from steel_inventory.domain.errors import InputError

CPU_SECONDS, MEGABYTES = 5, 400
_TELLING_BYTES = [
    b"\0\0\0\0",
    b"\xff\xff\xff\xff",
    b"\xff\xff\xff\x7f",
    b"\x0f\x27\0\0",
    b"\0\0\0\x40",
    b"\x27\x0f",
]


class OverTheCap(BaseException):
    """Not an Exception, which a parser may take for damage."""


def _stop(*_):
    raise OverTheCap(f"over {CPU_SECONDS} s of processor time")


@contextmanager
def read_or_refused():
    """Only an InputError may come out, and not one that hides a failed allocation."""
    limits, handler = resource.getrlimit(resource.RLIMIT_DATA), signal.signal(signal.SIGVTALRM, _stop)
    allowed = psutil.Process().memory_info().data + MEGABYTES * 2**20
    resource.setrlimit(resource.RLIMIT_DATA, (allowed, limits[1]))
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    try:
        yield
    except InputError as error:
        if isinstance(error.__cause__, MemoryError) or "Insufficient memory" in str(error.__cause__):
            raise OverTheCap(f"over {MEGABYTES} MB") from error
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)
        resource.setrlimit(resource.RLIMIT_DATA, limits)


@st.composite
def damaged(draw, content, pieces=_TELLING_BYTES):
    """A few places overwritten, filled in or cut out; headers get more than their share."""
    content = bytearray(content)
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, min(64, len(content))) | st.integers(0, len(content)))
        new = draw(st.binary(max_size=4) | st.sampled_from(pieces))
        replaced = draw(st.sampled_from([len(new), len(new), len(new), 0, 40, len(content)]))
        content[at : at + replaced] = new
    return bytes(content)


odd_values = st.recursive(
    st.sampled_from(
        [None, True, 0, -1, 1e308, 1e-308, 10**400, float("nan"), "", ".", "\0", "\ud800", "a" * 300]
    )
    | st.floats(-10, 10),
    lambda values: st.lists(values, max_size=4) | st.dictionaries(st.just("name"), values),
    max_leaves=4,
)


@st.composite
def with_an_odd_value(draw, document):
    """As JSON, with one value at any depth replaced or left out."""
    holder = document = json.loads(json.dumps(document))
    key = draw(st.sampled_from(_keys(holder)))
    while _keys(holder[key]) and draw(st.integers(0, 7)):
        holder = holder[key]
        key = draw(st.sampled_from(_keys(holder)))
    holder[key] = draw(odd_values)
    if holder[key] is None:
        del holder[key]
    return json.dumps(document).encode()


def _keys(value):
    return list(value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ())
