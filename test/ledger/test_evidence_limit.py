"""The limit on pictures is held without losing what a stock-take needs, or is reported."""

import time
from dataclasses import replace

import pytest

from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.key_views import spare_pictures
from steel_inventory.domain.values import DAY_NS
from steel_inventory.domain.view import View
from steel_inventory.ledger import pruning
from steel_inventory.ledger.evidence_limit import EvidenceLimit
from steel_inventory.ledger.storage import pictures
from steel_inventory.services import evidence_limit, stock_takes
from support.warehouse import CONTROLLER, Warehouse, observed

VIEWS = tuple(View(name, picture=f"{name}.jpg", depth_picture=f"{name}.png") for name in ("down", "front"))
WHOLE, KEY = ["down.jpg", "down.png", "front.jpg", "front.png"], ["front.jpg"]


@pytest.fixture
def kept(ledger):
    """Prunes, and gives the pictures of: agrees, differs, doubtful, confirmed, and in no stock-take."""
    site = Warehouse(ledger)
    site.book(*(f"{place},R12,5" for place in "ABCDE"))
    site.take(ends=10)

    def sweep(place, at, pieces, status="counted"):
        bars, files = replace(observed(pieces, status=status), view=1), dict.fromkeys(WHOLE, bytes(100))
        return site.look(place, at, bars, status=status, views=VIEWS, pictures=files)

    sweep("B", 1.5, 4)
    records = [sweep("A", 1, 5), sweep("B", 2, 4), sweep("C", 3, 5, "review"), sweep("D", 4, 5, "review")]
    site.settle(records[-1], "R12", 5)
    records.append(sweep("E", 11, 5))

    def after_pruning(**changes):
        evidence_limit.apply(ledger, **changes)
        with ledger.reading() as connection:
            return [pictures.names(connection, record.id) for record in records]

    return after_pruning


def test_before_the_signature_only_lines_that_agree_are_thinned_and_only_if_need_be(ledger, kept):
    assert kept(limit_bytes=2400) == [WHOLE] * 5
    assert kept(limit_bytes=2200) == [WHOLE] * 4 + [[]]
    assert (kept(limit_bytes=1900), evidence_limit.overrun(ledger)) == ([KEY, WHOLE, WHOLE, WHOLE, []], None)
    assert kept(limit_bytes=1) == [KEY, WHOLE, WHOLE, WHOLE, []]
    overrun = evidence_limit.overrun(ledger)
    assert (overrun.signed_bytes, overrun.unsigned_bytes, overrun.waiting_bytes) == (0, 1300, 400)


def test_a_signed_stock_take_loses_only_what_the_site_allows(ledger, kept, monkeypatch):
    stock_takes.sign(ledger, CONTROLLER, "January")
    assert kept(limit_bytes=1) == [WHOLE] * 4 + [[]]
    assert evidence_limit.overrun(ledger).signed_bytes == 2000
    assert kept(thin_signed=True, keep_signed_days=30) == [KEY, WHOLE, WHOLE, WHOLE, []]
    now_ns = time.time_ns()
    monkeypatch.setattr(time, "time_ns", lambda: now_ns + 31 * DAY_NS)
    assert kept(limit_bytes=1700) == [KEY, WHOLE, WHOLE, WHOLE, []]
    assert evidence_limit.overrun(ledger) is None
    assert kept(limit_bytes=1) == [[], [], WHOLE, [], []]


@pytest.mark.parametrize("ledger", ["sqlite"], indirect=True)
def test_the_commands_say_what_stands_in_the_limits_way(ledger, kept, cli):
    stock_takes.sign(ledger, CONTROLLER, "January")
    pruned = cli("ledger", "prune", "--limit-gb", "1e-9", "--keep-signed-days", 400, "--ledger", ledger.name)
    assert "of signed stock-takes" in pruned.err and "every picture for 400 days" in pruned.err
    assert "--thin-signed" in cli("ledger", "status", "--ledger", ledger.name).err
    for option, answer in (("--thin-signed", KEY), ("--no-thin-signed", KEY)):
        assert cli("ledger", "prune", option, "--ledger", ledger.name).status == 0
        assert kept()[0] == answer
    with ledger.reading() as connection:
        assert EvidenceLimit.of(connection) == EvidenceLimit(1, False, 400)


def test_rigs_prune_a_central_ledger_only_if_no_page_does(ledger, kept):
    assert not pruning.is_neglected(ledger)
    with ledger.writing() as connection:
        EvidenceLimit(1).save(connection)
    assert pruning.is_neglected(ledger)
    kept()
    assert not pruning.is_neglected(ledger)


def test_pieces_keep_their_top_view_and_the_photo_from_above_the_middle():
    def at(name, x_m):
        return View(name, picture=name, depth_picture=f"{name} depth", pose=(1, 0, 0, x_m, *[0] * 12))

    views, top = (
        (at("left", -0.4), at("middle", 0.1), View("front", picture="front")),
        View("top", picture="top"),
    )
    sweep = Inspection(Kind.SWEEP, observations=(replace(observed(5), view=3),), views=views, top_view=top)
    assert spare_pictures(sweep) - {""} == {"left", "left depth", "middle depth", "front"}
    assert not spare_pictures(replace(sweep, kind=Kind.PHOTO))
