"""Whatever a person saved is in the result, or is shown as left out; and mistakes can be put right."""

import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.roles import Actor, NotAllowed, Role
from steel_inventory.ledger.reconciliation.concurrent_edits import AlreadySettled
from steel_inventory.ledger.reconciliation.further_bundles import CountedAlready, EarlierCount
from steel_inventory.ledger.reconciliation.manual_entries import Correction, stated
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import evidence, records, reviews, stock_takes
from support.warehouse import CLERK, CONTROLLER, Warehouse, now_in_hours, observed, typed

COUNTER, VIEWER = Actor("counter", Role.COUNTER), Actor("viewer", Role.VIEWER)


@pytest.fixture
def site(tmp_path):
    warehouse = Warehouse(Ledger(tmp_path / "stock.db"))
    warehouse.book("A,R12,50", "B,R12,50", "C,R25,20")
    warehouse.take(ends=100)
    return warehouse


@pytest.fixture
def stock(site, cli):
    return lambda *arguments: cli("stock", *arguments, "--ledger", site.ledger.name)


def test_a_count_after_signing_is_told_so_at_once_and_listed_beside_it(site, stock):
    earlier = site.enter("count", 1, "A", "R12", 48)
    assert site.remarks(earlier) == []
    stock_takes.sign(site.ledger, CONTROLLER, "January")
    signed = site.lines()

    late = stock("count", "B", "R12", 7, "--json")
    assert "January is signed; this count is not in it" in late.err
    assert late.rows[0]["reason_codes"] == ["after_signing"]
    assert "January is signed; this change is not in it" in stock("settle", earlier.id, "--void").err
    assert "January is signed; this issue" in stock("issue", "A", "R12", 1, "--at", typed(0.5)).err
    assert stock("issue", "A", "R12", 1).err == ""
    listed = stock("left-out", "--take", "January", "--json").rows
    assert [(row["kind"], row["location"], *row["reason_codes"]) for row in listed] == [
        ("issue", "A", "after_signing"),
        ("count", "A", "after_signing"),
        ("count", "B", "after_signing"),
    ]
    assert site.lines() == signed
    assert "not in it: 3" in stock("differences", "--take", "January").err


def test_a_count_for_the_next_stock_take_is_not_late_for_the_signed_one(site):
    stock_takes.sign(site.ledger, CONTROLLER, "January")
    site.take(ends=100, name="February")
    assert site.remarks(site.enter("count", now_in_hours(), "A", "R12", 5)) == []
    backdated = site.enter("count", 1, "B", "R12", 5)
    assert site.left_out() == [(backdated.id, "after_signing")]
    assert site.left_out("February") == []


def test_counts_outside_the_period_or_scope_are_listed_until_it_is_changed(ledger):
    site = Warehouse(ledger)
    site.book("A,R12,50", "B,R12,50", "C,R25,20")
    site.take(starts=10, ends=20, locations=["a", "B"])
    early, late, aside = (site.enter("count", *each, "R12", 5) for each in ((9, "A"), (21, "B"), (15, "C")))
    assert site.left_out() == [
        (aside.id, "out_of_scope"),
        (late.id, "after_the_period"),
        (early.id, "before_the_period"),
    ]
    assert site.remarks(aside) == ["January does not cover C; this count is not in it"]
    assert [line.quantity for line in site.lines()] == [None, None]

    stock_takes.change(ledger, CONTROLLER, "January", typed(8), typed(22), (), revision=0)
    assert ([line.quantity for line in site.lines() if line.item == "R12"], site.left_out()) == (
        [5, 5, 5],
        [],
    )
    with pytest.raises(AlreadySettled, match="controller has changed January meanwhile, to the whole site"):
        stock_takes.change(ledger, CLERK, "January", until=typed(12), revision=0)
    with pytest.raises(InputError, match="must end after it starts"):
        stock_takes.change(ledger, CLERK, "January", until=typed(7))


def test_a_count_that_a_later_one_replaces_is_listed_and_both_people_are_told(site):
    sweep = site.sweep("A", 1, 48)
    on_the_spot = site.enter("count", 2, "A", "R12", 47)
    from_the_picture = site.settle(sweep, "R12", 49)
    assert site.lines()[0].quantity == 47
    assert "clerk counted R12 here later" in site.remarks(from_the_picture)[0]
    emptied = site.enter("count", 3, "A", "", 0, by=COUNTER)
    assert "it replaces the count of R12 that clerk made" in site.remarks(emptied)[0]
    stock_takes.sign(site.ledger, CONTROLLER, "January")
    assert sorted(site.left_out()) == sorted([(sweep.id, "replaced"), (on_the_spot.id, "replaced")])


def test_the_line_of_a_booked_item_never_names_the_record_of_what_was_found_instead(site):
    site.enter("count", 1, "C", "R12", 9)
    found, booked = (line for line in site.lines() if line.location == "C")
    assert (found.item, bool(found.record), booked.item, booked.record) == ("R12", True, "R25", "")
    site.enter("count", 2, "C", "R25", 0)
    assert site.findings()[2:] == [("C", "R12", 0, 9, "wrong_item", True), ("C", "R25", 20, 0, "short", True)]


def test_the_second_of_two_people_is_told_what_the_first_saved_by_whichever_way(ledger):
    site = Warehouse(ledger)
    site.book("A,R12,50", "A,0042,6")
    site.take()
    sweep, seen_ns = site.sweep("A", 1, 48), records.seen_ns(ledger)
    site.enter("count", 2, "A", "R12", 47, seen_ns=seen_ns)
    told = "clerk has counted 47 R12 at A meanwhile"
    with pytest.raises(AlreadySettled, match=told):
        site.settle(sweep, "R12", 49, seen_ns=seen_ns)
    with pytest.raises(AlreadySettled, match=told):
        site.enter("count", 3, "A", "", 0, by=COUNTER, seen_ns=seen_ns)
    with pytest.raises(AlreadySettled, match=told) as refusal:
        site.enter("count", 3, "A", "R12", 46, by=COUNTER, seen_ns=seen_ns)
    site.enter("count", 3, "A", "0042", 6, by=COUNTER, seen_ns=seen_ns)
    assert [line.quantity for line in site.lines()] == [47, 6]
    site.enter("count", 4, "A", "R12", 46, by=COUNTER, seen_ns=refusal.value.now_seen["seen"])
    assert [line.quantity for line in site.lines()] == [46, 6]


def test_a_count_that_is_left_out_after_the_reading_stops_the_signature(site):
    read = stock_takes.report(site.ledger, "January").fingerprint
    site.enter("count", -1, "A", "R12", 5)
    with pytest.raises(AlreadySettled, match="changed while you were reading"):
        stock_takes.sign(site.ledger, CONTROLLER, "January", read)


def test_a_correction_that_is_sent_twice_is_stored_once(site):
    sweep = site.sweep("A", 1, 48)
    assert [site.settle(sweep, "r12", 49).revision for _ in range(2)] == [1, 1]
    with pytest.raises(AlreadySettled):
        site.settle(sweep, "R12", 48)


def test_two_piles_of_one_photo_go_to_their_own_items_and_locations(site):
    site.enter("count", 0.5, "C", "R25", 5)
    pictures = {"photo.jpg": b"picture"}
    photo = site.look("", 1, observed(50), observed(15), status="draft", kind="photo", pictures=pictures)

    def settle(**answers):
        piles = Correction(stated("R12", 50), "A", elsewhere={"C": stated("R25", 15)}, **answers)
        return records.settle_piles(site.ledger, CONTROLLER, photo.id, 0, piles)

    with pytest.raises(CountedAlready, match="5 R25 at C"):
        settle()
    assert site.now(photo).status == "draft"
    for _ in range(2):
        _, other = settle(answers={("C", "R25"): EarlierCount.ADD})
    assert [(line.location, line.quantity) for line in site.lines()] == [("A", 50), ("B", None), ("C", 20)]
    assert evidence.picture(site.ledger, other.id, "photo.jpg") == b"picture"
    site.settle(other, void=True)
    assert [line.quantity for line in site.lines()] == [50, None, 5]


def test_a_record_can_be_moved_to_the_right_location(site, stock):
    wrong = site.enter("count", 1, "A", "R12", 20)
    assert stock("settle", wrong.id, "--location", "C", "--item", "R25", "--quantity", 20).status == 0
    assert [line.quantity for line in site.lines()] == [None, None, 20]
    move = site.enter("move", 2, "A", "R12", 10, to="C")
    assert stock("settle", move.id, "--to", "B").status == 0
    assert site.stock() == {("A", "R12"): 40, ("B", "R12"): 60, ("C", "R25"): 20}


def test_a_cancelled_stock_take_keeps_its_counts_and_frees_its_name(site, stock):
    count = site.enter("count", 1, "A", "R12", 48)
    assert stock("cancel", "January", "--by", "controller").status == 0
    assert [row["cancelled_by"] for row in stock("takes", "--json").rows] == ["controller"]
    assert [row["record"] for row in stock("history", "A", "--json").rows] == [count.id]
    assert "The last 24 hours" in stock("differences").err
    assert "no stock-take is running" in stock("count", "B", "R12", 50).err
    for refused in ("sign", "cancel"):
        assert "controller has cancelled January" in stock(refused, "January").err
    assert stock("start", "January", "A", "--from", typed(0)).status == 0
    assert site.findings() == [("A", "R12", 50, 48, "short", True)]
    assert "the whole site" in stock("change", "January", "--whole-site").err
    stock("sign", "January")
    for refused in (["cancel", "January"], ["change", "January", "A"]):
        assert "signed January" in stock(*refused).err


def test_a_location_that_nothing_knows_is_refused_by_name(site, stock):
    site.sweep("Yard-1", 1, 5)
    for command in ("start", "change"):
        refused = stock(command, "January", "A", "Yard-2", "Z9")
        assert refused.status == 1
        assert "the location Yard-2 (did you mean Yard-1?), Z9" in refused.err
    assert stock("start", "Yard", "yard-1").status == 0


def test_times_are_the_sites_whatever_the_computers_zone_is(site, stock):
    assert "not a time zone" in stock("time-zone", "Kathmandu").err
    assert stock("time-zone", "Asia/Kathmandu", "--json").rows[0]["time_zone"] == "Asia/Kathmandu"
    stock("start", "Old", "--from", "2020-01-01", "--until", "2020-01-01")
    (entered,) = stock("count", "A", "R12", 5, "--at", "2020-01-01 00:10", "--json").rows
    assert entered["at"] == "2020-01-01 00:10:00+05:45"
    assert records.entry(site.ledger, entered["record"]).stamp_ns == (1577836800 - 335 * 60) * 10**9
    assert b"2020-01-01 00:10:00+05:45" in stock_takes.export(site.ledger, "Old", "csv")[1]


def test_each_role_may_do_only_its_own_work(site):
    sweep, own = site.sweep("A", 1, 48), site.enter("count", 1, "B", "R12", 5, by=COUNTER)
    recount = Correction(stated("R12", 50))
    assert records.settle(site.ledger, COUNTER, own.id, 0, recount).count == 50
    site.settle(site.now(own), "R12", 49)
    for refused in (
        lambda: site.enter("count", 1, "A", "R12", 5, by=VIEWER),
        lambda: records.settle(site.ledger, COUNTER, sweep.id, 0, recount),
        lambda: records.settle(site.ledger, COUNTER, own.id, 2, recount),
        lambda: reviews.confirm_agreeing(site.ledger, COUNTER, [sweep.id]),
        lambda: stock_takes.start(site.ledger, COUNTER, "Mine", None, None, ()),
        lambda: stock_takes.change(site.ledger, COUNTER, "January", locations=["A"]),
        lambda: stock_takes.cancel(site.ledger, COUNTER, "January"),
        lambda: stock_takes.sign(site.ledger, COUNTER, "January"),
    ):
        with pytest.raises(NotAllowed):
            refused()
