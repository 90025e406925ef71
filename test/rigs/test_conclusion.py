import pytest

from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.view import View
from steel_inventory.perception.quality.gate import GateLimits, judge
from steel_inventory.rigs.conclusion import concluded
from steel_inventory.rigs.further_looks import with_looks_fused
from support.pictures import scene
from support.results import counted, seen

EMPTY, INSULATOR, BAND, BARS, UNKNOWN = (
    seen("empty"),
    seen("insulator"),
    seen("band"),
    seen("bars"),
    seen(None),
)

CASES = {
    "every view empty is zero": ([EMPTY] * 3, [counted(None)], ("empty", "empty", 0)),
    "one doubtful empty view is not zero": ([EMPTY, seen("empty", "review")], [], ("review", "empty", None)),
    "empty views abstain": ([EMPTY] * 20 + [BAND], [], ("identified", "band", None)),
    "two items are mixed": ([INSULATOR] * 9 + [BAND], [], ("review", None, None)),
    "one unknown view among empty ones is not zero": ([EMPTY] * 9 + [UNKNOWN], [], ("unknown", None, None)),
    "an item beside unknown things": ([BAND] * 4 + [UNKNOWN] * 2, [], ("review", None, None)),
    "a stray unknown view": ([BAND] * 9 + [UNKNOWN], [], ("identified", "band", None)),
    "doubt does not add up to certainty": ([seen("band", "review")] * 20, [], ("review", "band", None)),
    "a second item that is not yet approved": (
        [INSULATOR] * 20 + [seen("band", "review")],
        [],
        ("review", None, None),
    ),
    "a count among unapproved insulators": (
        [seen("insulator", "review")],
        [counted(12)],
        ("review", None, None),
    ),
    "a sure view outvoted": (
        [BAND] + [seen("insulator", "review", 0.65)] * 5,
        [],
        ("review", "insulator", None),
    ),
    "bars from the side are not counted": ([BARS], [counted(None)], ("identified", "bars", None)),
    "unknown round things are not booked as bars": ([UNKNOWN], [counted(50)], ("review", "bars", 50)),
    "unapproved bars are not booked": (
        [seen("bars", "review")],
        [counted(50)],
        ("review", "bars", 50),
    ),
    "bars that both models are sure of": ([BARS, EMPTY], [counted(50)], ("counted", "bars", 50)),
    "two bundles of one size": ([BARS], [counted(50, sizes_mm=(12.0, 12.4))], ("counted", "bars", 100)),
    "a doubtful count stays doubtful": ([BARS], [counted(50, "review")], ("review", "bars", 50)),
    "bars in an empty place": ([EMPTY], [counted(3, "review")], ("review", "bars", 3)),
    "bars and another item": ([INSULATOR], [counted(50)], ("review", None, None)),
    "bars in a mixed place": ([BARS, BAND], [counted(50)], ("review", None, None)),
    "round insulators": ([INSULATOR], [counted(4, "review")], ("identified", "insulator", None)),
    "no views": ([], [], ("manual_check", None, None)),
}


def conclude(answers, counts=(), failures=(), gate=None):
    views = [View("down", gate=gate, classification=answer) for answer in answers]
    views += [View("front", bars=count) for count in counts]
    return concluded(Inspection(Kind.SWEEP, views=tuple(views)), failures)


@pytest.mark.parametrize(("views", "counts", "expected"), CASES.values(), ids=CASES)
def test_what_views_add_up_to(views, counts, expected):
    result = conclude(views, counts)
    assert (result.status, result.item, result.count) == expected
    assert result.reasons or result.status in ("counted", "identified", "empty")


def test_two_sizes_and_two_items_are_two_observations():
    sizes = conclude([BARS], [counted(92, sizes_mm=(12.0, 25.0))])
    assert [(each.count, each.size_mm) for each in sizes.observations] == [(92, 12.0), (92, 25.0)]
    assert (sizes.status, sizes.count) == ("counted", None)
    items = conclude([INSULATOR], [counted(50)])
    assert [(each.item, each.count) for each in items.observations] == [("bars", 50), ("insulator", None)]
    assert items.observations[0].quantity.basis == "suggested"


def test_a_missing_view_means_not_seen_whatever_the_rest_show():
    result = conclude([EMPTY] * 28, failures=[RigReason.CANCELLED()])
    assert (result.status, result.count, result.reasons) == ("manual_check", None, (RigReason.CANCELLED(),))


@pytest.mark.parametrize(("mean", "expected"), [(130, ("empty", 0)), (20, ("review", None))])
def test_a_picture_that_the_gate_rejects_never_proves_a_place_empty(mean, expected):
    result = conclude([EMPTY], gate=judge(scene(mean), GateLimits()))
    assert (result.status, result.count) == expected


def test_bars_that_only_the_second_look_shows_are_not_an_empty_place():
    looks = [View("front", classification=EMPTY, bars=counted(count)) for count in (None, 50)]
    result = concluded(Inspection(Kind.SWEEP, "A", views=with_looks_fused(looks)))
    assert (result.status, result.count) == ("review", 50)
    assert RigReason.LOOKS_DIFFER in [reason.cause for reason in result.reasons]
