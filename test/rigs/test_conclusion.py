import pytest

from steel_inventory.perception.quality.gate import GateLimits, judge
from steel_inventory.rigs.conclusion import conclude
from steel_inventory.rigs.result import Inspection, Subject
from steel_inventory.rigs.view import Finding, View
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
    "an item beside unknown things": ([BAND] * 4 + [UNKNOWN] * 2, [], ("review", "band", None)),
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
        ("review", "bars", 12),
    ),
    "a sure view outvoted": (
        [BAND] + [seen("insulator", "review", 0.65)] * 5,
        [],
        ("review", "insulator", None),
    ),
    "bars from the side are not counted": ([BARS], [counted(None)], ("identified", "bars", None)),
    "a count stands without the classifier": ([UNKNOWN], [counted(50)], ("counted", "bars", 50)),
    "a count stands on an unapproved item": (
        [seen("bars", "review")],
        [counted(50)],
        ("counted", "bars", 50),
    ),
    "a doubtful count stays doubtful": ([BARS], [counted(50, "review")], ("review", "bars", 50)),
    "bars in an empty place": ([EMPTY], [counted(3, "review")], ("review", "bars", 3)),
    "bars and another item": ([INSULATOR], [counted(50)], ("review", "bars", 50)),
    "bars in a mixed place": ([BARS, BAND], [counted(50)], ("review", "bars", 50)),
    "round insulators": ([INSULATOR], [counted(4, "review")], ("identified", "insulator", None)),
    "no views": ([], [], ("manual_check", None, None)),
}


@pytest.mark.parametrize(("views", "counts", "expected"), CASES.values(), ids=CASES)
def test_what_views_add_up_to(views, counts, expected):
    result = conclude(
        [Finding(None, view) for view in views] + [Finding(None, bars=count) for count in counts]
    )
    assert (result.status, result.item, result.count) == expected
    assert result.reasons or result.status in ("counted", "identified", "empty")


def test_a_missing_view_means_not_seen_whatever_the_rest_show():
    result = conclude([Finding(None, EMPTY)] * 28, failures=["down_1: too dark"])
    assert (result.status, result.count, result.reasons) == ("manual_check", None, ("down_1: too dark",))


@pytest.mark.parametrize(("mean", "expected"), [(130, ("empty", 0)), (20, ("review", None))])
def test_a_picture_that_the_gate_rejects_never_proves_a_place_empty(mean, expected):
    view = View("camera", None, judge(scene(mean), GateLimits()))
    result = Inspection.of(Subject("frame"), [Finding(view, EMPTY)]).conclusion
    assert (result.status, result.count) == expected
