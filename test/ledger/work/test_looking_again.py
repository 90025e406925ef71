import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.reasons.bars import BarReason
from steel_inventory.domain.reasons.gate import GateReason
from steel_inventory.domain.reasons.items import ItemReason
from steel_inventory.domain.reasons.labels import LabelReason
from steel_inventory.domain.reasons.pieces import PieceReason
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.verdict import Verdict
from steel_inventory.domain.view import View
from steel_inventory.domain.visits import VisitOutcome
from steel_inventory.ledger.reconciliation.queue import Filter
from steel_inventory.services import labels, work
from support.warehouse import CONTROLLER, now_in_hours
from support.work import Site, racks, sweep_of


def look(quantity=50, status="counted", *reasons, **more):
    return {"quantity": quantity, "status": status, "reasons": reasons} | more


def estimate(low, high, *reasons, **more):
    return look((low + high) // 2, "estimated", *reasons, item="brace_band", between=(low, high), **more)


def rejected(why):
    view = View("front", 0, "front", gate=Verdict((why,), 1, 1, 1, None, None, False))
    return look(
        None, "manual_check", RigReason.VIEW_REJECTED(camera="front", why=why.sentence), views=(view,)
    )


SHORT, UNLABELLED = look(48), look(48, location_read="")
DOUBT = look(49, "review", BarReason.ENDS_OVERLAP())
DARK, GLARE = rejected(GateReason.TOO_DARK(mean=1, limit=9)), rejected(GateReason.TOO_BRIGHT(mean=9, limit=1))
ELSEWHERE = look(None, "manual_check", LabelReason.WRONG_PLACE(asked="1-1", read="1-2"), location_read="1-2")
BROKEN = look(None, "manual_check", RigReason.CAMERA_FAULT(camera="front", fault="no frames"))
CANCELLED = look(None, "manual_check", RigReason.CANCELLED())
HEAP, SHADOW = PieceReason.HIDDEN_IN_HEAP(seen=20), PieceReason.PIECE_MAY_BE_IN_SHADOW()
NEAR = estimate(46, 48, SHADOW)


@pytest.mark.parametrize(
    ("looks", "state", "why"),
    [
        ([look()], "agrees", None),
        ([SHORT, look()], "agrees", None),
        ([SHORT, SHORT], "differs", None),
        ([look(None, "empty")] * 2, "differs", None),
        ([DOUBT, SHORT, SHORT], "differs", None),
        ([ELSEWHERE, SHORT, SHORT], "differs", None),
        ([DARK, look()], "agrees", None),
        ([estimate(49, 51, HEAP)], "agrees", None),
        ([estimate(47, 53, HEAP, SHADOW), estimate(49, 51, HEAP)], "agrees", None),
        # Two looks that may share a mistake are not two witnesses.
        ([UNLABELLED, SHORT, SHORT], "differs", None),
        ([UNLABELLED, UNLABELLED], "for_people", "looks_alike_twice"),
        ([SHORT, UNLABELLED, SHORT], "for_people", "looks_used_up"),
        ([NEAR, NEAR], "for_people", "looks_alike_twice"),
        ([NEAR, look(47, item="brace_band"), NEAR], "for_people", "looks_used_up"),
        ([look(48, "review", BarReason.ENDS_OVERLAP())] * 3, "for_people", "looks_used_up"),
        ([SHORT, look(47), SHORT], "for_people", "looks_used_up"),
        # No look can help.
        ([estimate(40, 60, HEAP)], "for_people", "look_cannot_help"),
        ([estimate(30, 40, HEAP)], "for_people", "look_cannot_help"),
        ([estimate(30, 40, HEAP, location_read=""), estimate(49, 51, HEAP)], "agrees", None),
        ([look(None, "identified", PieceReason.NO_PIECE_REFERENCE())], "for_people", "look_cannot_help"),
        ([look(50, "review", ItemReason.NOT_APPROVED(item="bars"))], "for_people", "look_cannot_help"),
        # A rig's own trouble uses up no look, but has a limit of its own.
        ([BROKEN, BROKEN, CANCELLED, DOUBT, SHORT, SHORT], "differs", None),
        ([BROKEN] * 3, "for_people", "visits_failed"),
    ],
)
def test_rigs_make_just_these_looks(sqlite, looks, state, why):
    is_of_bands = any(each.get("item") == "brace_band" for each in looks)
    site = Site(sqlite, racks(1, 1), "BAND" if is_of_bands else "R12")
    for each in looks:
        site.visit(**each)
    assert site.ask().is_all_done
    assert site.why() == (state, why)
    assert [line.final for line in site.lines()] == [state != "for_people"]


@pytest.mark.parametrize(
    ("first", "why", "light_variant"),
    [
        (SHORT, "difference_to_confirm", 0),
        (DOUBT, "doubt_to_settle", 1),
        (DARK, "look_failed", 1),
        (GLARE, "look_failed", 0),
        (ELSEWHERE, "stood_elsewhere", 0),
    ],
)
def test_a_second_look_has_other_stops_and_other_light_where_that_could_help(
    sqlite, first, why, light_variant
):
    site = Site(sqlite, racks(1, 1))
    before, again = site.visit(**first), site.ask().visit
    assert (before.attempt, before.stops_variant, before.light_variant, before.reasons) == (1, 0, 0, ())
    assert (again.attempt, again.stops_variant, again.light_variant) == (2, 1, light_variant)
    assert again.reasons[0].cause.code == why


def test_a_rig_that_restarts_before_it_reports_does_not_repeat_its_look_from_the_same_stops(sqlite):
    site = Site(sqlite, racks(1, 1))
    first = site.ask().visit
    site.store(sweep_of(first, **BROKEN))
    assert site.ask().visit == first
    record = site.store(sweep_of(first, 48))
    second = site.ask().visit
    assert (second.attempt, second.stops_variant) == (2, 1)
    work.finish(sqlite, first.id, VisitOutcome.SEEN, record.id)
    assert site.ask().visit == second


@pytest.mark.parametrize("is_reported", [False, True])
def test_a_look_that_may_yet_arrive_is_not_repeated_from_the_same_stops(sqlite, is_reported):
    site = Site(sqlite, racks(1, 1))
    first = site.ask().visit
    if is_reported:
        work.finish(sqlite, first.id, VisitOutcome.SEEN, sweep_of(first, 48).id)
    site.wait(1801)
    assert site.ask().visit.stops_variant != first.stops_variant


def test_another_rig_looks_again_but_is_waited_for_only_so_long(sqlite):
    site = Site(sqlite, racks(1, 3), lease_s=1000)
    busy = site.ask("agv2").visit
    first, second = site.visit(48), site.visit(48)
    assert site.ask("agv1").visit is None
    site.see(busy)
    assert site.ask("agv2").visit.location == second.location
    site.wait(301)
    assert site.ask("agv1").visit.location == first.location


def test_a_blocked_location_is_tried_later_and_then_goes_to_people(sqlite):
    site = Site(sqlite, racks(1, 1))
    for _ in range(3):
        site.wait(301)
        work.finish(sqlite, site.ask().visit.id, VisitOutcome.BLOCKED, note="a lorry")
        assert site.ask("agv2").visit is None
    assert site.ask().is_all_done
    (task,) = site.queue()
    assert task.reasons[-1].sentence.endswith("at the last, the way was blocked for agv1: a lorry")


@pytest.mark.parametrize("what_moves", ["stock", "agv"])
def test_a_look_that_a_movement_disturbed_is_repeated_later(sqlite, what_moves):
    site = Site(sqlite, racks(1, 1))
    if what_moves == "stock":
        site.visit(30)
        site.enter("issue", now_in_hours(), "1-1", "R12", 20)
    else:
        site.visit(**look(None, "manual_check", RigReason.NOT_PARKED()))
    assert site.ask().visit is None
    assert site.why() == ("look_again", "moved_during_look")
    site.wait(301)
    site.visit(30 if what_moves == "stock" else 50)
    assert site.why() == ("agrees", None)


def test_a_rig_with_a_dead_camera_does_not_run_through_the_list(sqlite):
    site = Site(sqlite, racks(1, 6))
    for _ in range(3):
        site.visit(**BROKEN)
    assert (site.ask().visit, site.ask().is_all_done) == (None, False)
    site.wait(301)
    site.visit(**BROKEN)
    assert site.ask().visit is None
    site.wait(301)
    for _ in range(6):
        site.visit()
    assert set(site.states().values()) == {"agrees"}


def test_it_rests_too_if_it_always_asks_before_its_last_record_is_forwarded(sqlite):
    site, outbox = Site(sqlite, racks(1, 9)), []

    def visit_with_a_late_record(**seen):
        if visit := site.ask().visit:
            outbox.append(sweep_of(visit, **seen))
            work.finish(sqlite, visit.id, VisitOutcome.SEEN, outbox[-1].id)
        while outbox[bool(visit) :]:
            site.store(outbox.pop(0))
        return visit

    assert sum(bool(visit_with_a_late_record(**BROKEN)) for _ in range(9)) == 4
    site.wait(301)
    assert [bool(visit_with_a_late_record()) for _ in range(3)] == [True, False, True]


@pytest.mark.parametrize("trouble", [DOUBT, BROKEN])
def test_a_controller_sends_rigs_back_with_their_limits_anew(sqlite, cli, trouble):
    site = Site(sqlite, racks(1, 1), most_looks=2, most_failures=2)
    revisit = "stock", "revisit", "--json", "--ledger", sqlite.name
    assert "knows the location 9-9" in cli(*revisit, "9-9").err
    for _ in range(2):
        site.visit(**trouble)
        assert cli(*revisit).rows == []
        site.visit(**trouble)
        assert site.ask().is_all_done
        assert cli(*revisit).rows == [{"location": "1-1"}]
    site.visit()
    assert site.why() == ("agrees", None)


def test_rigs_are_sent_back_to_a_location_however_it_is_typed_but_only_within_the_scope(sqlite):
    site = Site(sqlite, racks(1, 1, 2), most_looks=1)
    site.take(ends=now_in_hours() + 1, locations=["1-1b"], name="Upstairs")
    site.see(site.ask(take="January").visit, 48)
    assert work.ask_again(sqlite, CONTROLLER, "January", [" 1-1A"]) == ["1-1a"]
    with pytest.raises(InputError, match="Upstairs has no location 1-1a"):
        work.ask_again(sqlite, CONTROLLER, "Upstairs", ["1-1a"])


def test_no_rig_is_said_to_go_back_once_the_stock_take_has_ended(sqlite, cli):
    Site(sqlite, racks(1, 1)).take(ends=1, name="December")
    assert "December has ended" in cli("stock", "revisit", "--take", "December", "--ledger", sqlite.name).err


def test_a_rig_whose_clock_is_outside_the_period_is_not_sent_for_ever(sqlite):
    site = Site(sqlite, racks(1, 1))
    for _ in range(3):
        site.visit(stamp_ns=10**9)
    assert site.ask().is_all_done
    assert "check the rig's clock" in work.places(sqlite)[0].why.sentence


def test_a_load_that_is_seen_in_two_places_sends_a_rig_back_to_the_first(sqlite):
    site = Site(sqlite, racks(1, 2))
    for place in "1-1", "1-2":
        site.sweep(place, now_in_hours(), 50, labels=("(00)106141411234567897",))
        assert site.states()[place] == ("agrees" if place == "1-1" else "look_again")
    assert site.states() == {"1-1": "look_again", "1-2": "look_again"}


def test_so_does_a_label_that_is_only_later_said_to_be_a_serial_number(sqlite):
    site = Site(sqlite, racks(1, 2))
    for place in "1-1", "1-2":
        site.sweep(place, now_in_hours(), 50, labels=("BN-7",))
    assert set(site.states().values()) == {"agrees"}
    labels.set_serial_patterns(sqlite, CONTROLLER, ["BN-*"])
    assert set(site.states().values()) == {"look_again"}


def test_a_line_is_no_persons_job_while_a_rig_will_look_again(ledger):
    site = Site(ledger, racks(1, 2))

    def for_people():
        return {task.location: task for task in site.queue() if Filter().shows(task)}

    site.visit(**DOUBT)
    assert list(for_people()) == ["1-2"]  # which nobody has been to
    in_the_outbox = site.ask().visit
    work.finish(ledger, in_the_outbox.id, VisitOutcome.SEEN, (record := sweep_of(in_the_outbox)).id)
    assert not for_people()
    site.store(record)
    site.wait(121)
    assert list(for_people()) == ["1-1"]  # no rig is at work

    site.visit(**DOUBT)
    assert not for_people()
    site.visit(**DOUBT)
    assert for_people()["1-1"].reasons[-1].sentence == "rigs have looked 3 times"
