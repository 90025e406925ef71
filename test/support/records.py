"""Any record at all, for property tests."""

import string

from hypothesis import strategies as st

from steel_inventory.domain.bars import Region
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.inspection import Direction, Inspection, Kind
from steel_inventory.domain.lens import Intrinsics
from steel_inventory.domain.observation import Basis, Marker, Observation, Quantity
from steel_inventory.domain.reasons.codes import every_cause
from steel_inventory.domain.status import Status
from steel_inventory.domain.verdict import Verdict
from steel_inventory.domain.view import View
from support.results import counted, seen


def few(parts):
    return st.lists(parts, max_size=3).map(tuple)


def with_values(cause):
    names = {name for _, name, _, _ in string.Formatter().parse(cause.value) if name}
    return st.fixed_dictionaries(dict.fromkeys(names, numbers)).map(lambda values: cause(**values))


texts = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=8)
numbers, counts, stamps = st.floats(0.5, 1e4), st.integers(0, 10**6), st.integers(0, 2 * 10**18)
reasons = few(st.sampled_from(every_cause()).flatmap(with_values))
observations = st.builds(
    Observation,
    item=st.none() | texts,
    quantity=st.none() | st.builds(Quantity, counts, counts, counts, st.sampled_from(Basis)),
    code=st.none() | texts,
    size_mm=st.none() | numbers,
    labels=few(texts),
    view=st.none() | st.integers(0, 3),
    box=few(counts),
    markers=few(st.builds(Marker, numbers, numbers, numbers, numbers)),
    reasons=reasons,
)
views = st.builds(
    View,
    camera=texts,
    stamp_ns=stamps,
    frame_id=texts,
    lens=st.none() | st.builds(Intrinsics, numbers, numbers, numbers, numbers),
    pose=few(numbers),
    gate=st.none()
    | st.builds(
        Verdict, reasons, numbers, st.integers(0, 255), numbers, st.none() | numbers, numbers, st.booleans()
    ),
    area=st.none() | st.just(CountingArea(region=Region(1, 2, 30, 40), depth_window_m=(0.2, 1))),
    focus=few(numbers),
    classification=st.sampled_from([None, seen(None), seen("bars", "review")]),
    bars=st.sampled_from([None, counted(None), counted(2, "review", (12.0, None))]),
)
inspections = st.builds(
    Inspection,
    kind=st.sampled_from(Kind),
    location=texts,
    stamp_ns=stamps,
    rig=texts,
    status=st.sampled_from(Status),
    observations=few(observations),
    views=few(views),
    reasons=reasons,
    circumstances=reasons,
    direction=st.sampled_from(Direction),
    location_size_m=few(numbers),
    id=st.uuids().map(str),
)
