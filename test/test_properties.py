"""What must hold for any input. The examples are seeded."""

import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.view import View
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.perception.items.card import ClassifierCard
from steel_inventory.perception.items.vote import Opinions, VoteSettings, decide
from steel_inventory.perception.model_folder import SHIPPED_MODELS, read_model
from steel_inventory.perception.quality.gate import GateLimits, judge
from steel_inventory.rigs.belt import BeltTracker
from steel_inventory.rigs.conclusion import concluded
from support.pictures import noisy, scene
from support.results import seen
from support.warehouse import Warehouse

CARD = read_model(SHIPPED_MODELS / "classifier", ClassifierCard)[0]


@given(st.integers(1, 200), st.integers(1, 200), st.integers(0, 255), st.floats(0, 1.5))
def test_the_gate_never_accepts_a_blank_frame(height, width, grey, noise):
    assert not judge(noisy(np.full((height, width, 3), grey), noise), GateLimits()).accepted


@given(st.floats(5, 250), st.integers(0, 99), st.floats(10, 60), st.floats(0, 40))
def test_the_gate_accepts_only_within_its_limits_and_stricter_ones_accept_no_more(
    mean, seed, brisque, stricter
):
    picture = scene(mean, seed)
    verdict = judge(picture, GateLimits(max_brisque=brisque))
    if verdict.accepted:
        assert 75 <= verdict.mean <= 180 and verdict.brisque < brisque
    else:
        assert not judge(picture, GateLimits(max_brisque=brisque - stricter, min_mean=75 + stricter)).accepted


shares = st.lists(st.floats(-8, 8), min_size=len(CARD.classes), max_size=len(CARD.classes)).map(
    lambda logits: np.exp(logits) / np.exp(logits).sum()
)


@given(shares, st.none() | shares, st.floats(0, 1), st.floats(0.1, 2))
def test_the_vote_is_a_blend_and_is_sure_only_of_a_likely_familiar_approved_item(color, depth, weight, radii):
    distances = {
        name: radii * np.array([item.color_radius, np.nan if depth is None else item.depth_radius])
        for name, item in CARD.items.items()
    }
    opinions, vote = Opinions(color, depth, distances), VoteSettings(color_weight=weight)
    result = decide(opinions, CARD, vote, real=False)
    blend = color if depth is None else weight * color + (1 - weight) * depth
    assert list(result.probabilities.values()) == pytest.approx(blend, abs=1e-4)
    if result.status == "identified":
        assert result.probabilities[result.item] >= 0.7 and radii < 1.11
    assert decide(opinions, CARD, vote, real=True).status != "identified"


def conclude(answers):
    return concluded(
        Inspection(Kind.SWEEP, views=tuple(View("down", classification=each) for each in answers))
    )


answers = st.builds(
    seen, st.sampled_from(["pin", "band", "empty", None]), st.sampled_from(["identified", "review"])
)


@given(st.lists(answers, min_size=1, max_size=8), st.randoms())
def test_views_add_up_in_any_order_and_only_all_empty_is_zero(views, rng):
    result = conclude(views)
    shuffled = conclude(rng.sample(views, len(views)))
    assert (result.status, result.item, result.count) == (shuffled.status, shuffled.item, shuffled.count)
    assert (result.count == 0) == all((view.item, view.status) == ("empty", "identified") for view in views)
    if result.status == "identified":
        assert {view.item for view in views} - {"empty", None} == {result.item}


moves = st.lists(st.tuples(st.floats(-1, 1), st.integers(1, 60)), max_size=6)


@settings(max_examples=300)
@example([(0.25, 1.0), (0.25, 0.25), (0.25, 0.25)], [(1.0, 41), (-1.0, 5)])
@given(st.lists(st.tuples(st.floats(0.1, 0.4), st.floats(0.25, 1)), min_size=1, max_size=4), moves)
def test_whatever_the_belt_does_each_item_passes_once_on_balance(items, moves):
    ends = np.cumsum([length + gap for length, gap in items])
    steps = [speed / 20 for speed, frames in moves for _ in range(frames)]
    steps += [0.04] * round((ends[-1] + 2 - min(0, sum(steps))) / 0.04) + [0] * 10
    tracker, travels = BeltTracker(), Counter()
    for frame, moved in enumerate(np.cumsum(steps)):
        spans = [
            (max(moved - end, 0), min(moved - end + length, 1))
            for (length, _), end in zip(items, ends, strict=True)
        ]
        transits = tracker.update(sorted(span for span in spans if span[1] - span[0] >= 0.02), frame / 20)
        travels.update(transit.travel for transit in transits if transit.travel)
    assert (travels["forward"] - travels["backward"], travels["unclear"]) == (len(items), 0)


kinds, places = st.sampled_from(["receipt", "issue", "move", "passage"]), st.permutations("ABC")


@settings(max_examples=25)
@given(
    st.lists(st.tuples(kinds, places, st.integers(1, 50), st.integers(1, 20)), max_size=8), st.integers(0, 20)
)
def test_stock_is_the_book_plus_its_movements_in_whatever_order_they_were_entered(movements, counted_at):
    with tempfile.TemporaryDirectory() as folder, closing(Ledger(Path(folder) / "stock.db")) as ledger:
        site, now = Warehouse(ledger), Counter(dict.fromkeys("ABC", 500))
        then = now.copy()
        site.book(*(f"{place},S20,500" for place in "ABC"))
        site.take()
        site.sweep("A", counted_at + 0.5, 500, shape="square")
        for kind, (place, other, _), pieces, at in movements:
            if kind == "passage":
                site.passage(at, "out", "counted", "bars", quantity=pieces, shape="square")
            else:
                site.enter(kind, at, place, "S20", pieces, other)
            change = {"receipt": {place: pieces}, "issue": {place: -pieces}, "passage": {None: -pieces}}
            for stock in (now, then) if at <= counted_at else (now,):
                stock.update(change.get(kind, {place: -pieces, other: pieces}))
        assert site.stock() == {(place, "S20"): pieces for place, pieces in now.items()}
        assert (site.lines()[0].difference, site.lines()[0].final) == (500 - then["A"], then["A"] == 500)
