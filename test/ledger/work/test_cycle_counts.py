import time
from concurrent.futures import ThreadPoolExecutor

from steel_inventory.domain.values import DAY_NS
from steel_inventory.services import cycle_counts, stock_takes
from support.warehouse import CONTROLLER
from support.work import Site, racks


def counted_site(ledger):
    """1-1 was seen longest ago, and 1-7 never."""
    site = Site(ledger, racks(1, 7))
    stock_takes.cancel(ledger, CONTROLLER, "January")
    for bay in range(1, 7):
        site.sweep(f"1-{bay}", bay, 48 if bay == 6 else 50)
    site.enter("move", 10, "1-4", "R12", 5, to="1-5")
    return site


def chosen(ledger, most):
    return [(pick.location, pick.ground) for pick in cycle_counts.preview(ledger, most)]


def test_what_differed_what_moved_and_what_was_unseen_longest_take_turns(ledger):
    site = counted_site(ledger)
    site.book("1-3,R12,40,pcs", at=11, is_partial=True)
    assert chosen(ledger, 6) == [
        ("1-6", "differed"),
        ("1-3", "moved"),
        ("1-7", "unseen"),
        ("1-4", "moved"),
        ("1-1", "unseen"),
        ("1-5", "moved"),
    ]
    for place, pieces in ("1-6", 50), ("1-3", 40), ("1-4", 45), ("1-5", 55):
        site.sweep(place, 12, pieces)
    assert chosen(ledger, 2) == [("1-7", "unseen"), ("1-1", "unseen")]


def test_a_location_that_cannot_be_seen_does_not_keep_the_others_waiting(sqlite):
    counted_site(sqlite)
    names = [cycle_counts.start(sqlite, CONTROLLER, cycle_counts.preview(sqlite, 3)) for _ in range(2)]
    assert [each.locations for each in names] == [["1-4", "1-6", "1-7"], ["1-1", "1-5", "1-6"]]
    assert names[1].name == f"{names[0].name} (2)"


def test_rigs_that_ask_at_once_start_one_cycle_count(ledger):
    site = counted_site(ledger)
    assert site.ask().is_all_done
    cycle_counts.set_schedule(ledger, CONTROLLER, 3, 1)
    with ThreadPoolExecutor(3) as rigs:
        visits = [offer.visit for offer in rigs.map(site.ask, "abc")]
    assert sorted(visit.location for visit in visits) == ["1-4", "1-6", "1-7"]
    assert [each.name for each in stock_takes.every(ledger) if each.is_open] == [visits[0].take]


def test_the_schedule_keeps_its_rhythm_and_waits_for_a_whole_stock_take(sqlite, monkeypatch):
    Site(sqlite, racks(1, 2))
    began_ns = cycle_counts.set_schedule(sqlite, CONTROLLER, 1, 2).next_ns
    assert cycle_counts.start_if_due(sqlite) is None

    monkeypatch.setattr(time, "time_ns", lambda: began_ns + 5 * DAY_NS)
    started = cycle_counts.start_if_due(sqlite)
    assert started.ends_ns == cycle_counts.schedule(sqlite).next_ns == began_ns + 6 * DAY_NS
    stock_takes.cancel(sqlite, CONTROLLER, started.name)
    assert cycle_counts.start_if_due(sqlite) is None


def test_the_commands_schedule_a_count_and_show_its_progress(sqlite, cli):
    site = counted_site(sqlite)

    def stock(*arguments):
        return cli("stock", *arguments, "--ledger", sqlite.name)

    assert "no stock-take is running" in stock("work").err
    assert "give the number of locations" in stock("cycle-count").err
    assert "from 1 to 100000 locations" in stock("cycle-schedule", 0).err
    assert stock("cycle-schedule", 3, "--every-days", 7, "--json").rows[0]["every_days"] == 7
    assert [row["why"] for row in stock("cycle-count", "--dry-run", "--json").rows] == [
        "differed",
        "moved",
        "unseen",
    ]
    assert stock("work-settings", "--most-looks", 1, "--json").rows[0]["most_looks"] == 1

    site.visit(45)
    site.visit(48)
    site.ask()
    listing = stock("work", "--json")
    assert [(row["location"], row["state"], row["rig"], row["reason_codes"]) for row in listing.rows] == [
        ("1-6", "for_people", None, ["looks_used_up"]),
        ("1-7", "held", "agv1", []),
    ]
    assert "rigs are done with 2 of 3 locations" in listing.err
    assert stock("work", "--summary", "--json").rows[0]["rigs"] == {"agv1": "1-7"}
    assert "No cycle counts are scheduled" in stock("cycle-schedule", "--remove").err
    assert len(stock("cycle-count", 2, "--json").rows) == 2
    assert len(stock("takes", "--json").rows) == 3
