from collections import Counter

import pytest

from steel_inventory.ledger.reconciliation.lines import Finding, Line

pytest.importorskip("mujoco", reason="generated loads need the simulation extra")
from benchmarks.warehouse import agv, mix, scoring
from benchmarks.warehouse.world import Run, World


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return World(Run(tmp_path_factory.mktemp("run"), "postgresql://stock@localhost/none", 1, 1000), 1)


def test_the_places_follow_the_mix(world):
    kinds = Counter(place.load.kind for place in world.places.values())
    assert {kind: places / 1000 for kind, places in kinds.items()} == pytest.approx(mix.SHARES, abs=0.04)
    assert all(
        (place.booked != place.load.stock) == bool(place.wrong_book) for place in world.places.values()
    )
    assert sum(not goods.is_taught for goods in world.goods) == 10
    assert len(agv.rig_of(world.run, 1).plan) == 4


def test_a_final_line_is_wrong_by_the_stated_definitions(world):
    place = next(each for each in world.places.values() if each.load.kind == "heap")
    code, truth = place.load.goods.code, place.load.pieces

    def is_wrong(item, book, quantity, final=True, **estimate):
        line = Line(place.name, item, book, quantity, Finding.AGREES, final, **estimate)
        return scoring.scored(world, [line])[0]["is_wrong"]

    assert not is_wrong(code, truth + 1, truth) and not is_wrong(code, truth, truth + 1, final=False)
    assert is_wrong(code, truth + 1, truth + 1) and is_wrong("OTHER", truth, truth) and is_wrong(None, 0, 0)
    assert not is_wrong(code, truth + 2, truth + 1, low=truth, high=truth + 3)
    assert is_wrong(code, 2 * truth, 2 * truth, low=2 * truth - 1, high=2 * truth + 1)
