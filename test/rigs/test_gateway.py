import threading

import numpy as np
import pytest

from steel_inventory.domain.inspection import Direction
from steel_inventory.domain.reasons.base import has
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.rigs.gateway import Gateway, GatewaySettings
from steel_inventory.rigs.transit import Transit
from support.hardware import eventually
from support.station import Models, station, stored


def gateway_for(folder, models, forward="in", **options):
    rig = station(folder, models, **{"names": ("top",)} | options)
    return Gateway(rig, GatewaySettings(watch_camera="top", forward=forward)), rig


def pass_through(gateway, models, travel, **transit):
    transit, before = Transit(in_position=True, **transit), len(models.frames)
    gateway.follow([transit])
    gateway.follow([transit])
    eventually(lambda: len(models.frames) > before)
    transit.in_position, transit.travel = False, travel
    gateway.follow([transit])
    gateway.close()


def summary(folder):
    assert not list(folder.glob("open/*"))
    return [(row["status"], row["direction"], row["item"], row["count"]) for row in stored(folder)]


@pytest.mark.parametrize(
    ("forward", "travel", "item", "expected"),
    [
        ("in", "forward", "band", [("identified", "in", "band", None)]),
        ("in", "backward", "band", [("identified", "out", "band", None)]),
        ("out", "forward", "band", [("identified", "out", "band", None)]),
        ("in", "unclear", "band", [("review", "", "band", None)]),
        ("in", "forward", "empty", [("review", "in", None, None)]),
        ("in", "backed_out", "band", []),
    ],
)
def test_what_a_transit_leaves_in_the_store(tmp_path, forward, travel, item, expected):
    models = Models(item)
    pass_through(gateway_for(tmp_path, models, forward)[0], models, travel)
    assert summary(tmp_path) == expected


def test_a_neighbour_is_painted_out_for_the_models(tmp_path):
    models = Models()
    pass_through(gateway_for(tmp_path, models)[0], models, "forward", focus=(0.25, 1.0))
    (frame,) = models.frames
    assert np.ptp(frame.color[:, :81], axis=1).max() == 0 < np.ptp(frame.color[:, 81:], axis=1).min()


def test_the_belt_does_not_wait_and_an_unseen_item_is_still_a_passage(tmp_path):
    taking, gone = threading.Event(), threading.Event()

    def slow(level):
        taking.set()
        gone.wait(30)
        return 130

    models = Models()
    gateway, rig = gateway_for(tmp_path, models, grey=slow)
    transit = Transit(in_position=True)
    gateway.follow([transit])
    assert taking.wait(30)
    transit.in_position, transit.travel = False, "forward"
    gateway.follow([transit])
    gone.set()
    gateway.close()
    assert (summary(tmp_path), models.frames, rig.cameras["top"].grabs) == (
        [("manual_check", "in", None, None)],
        [],
        1,
    )


def test_a_triggered_load_is_counted(tmp_path):
    gateway, _ = gateway_for(tmp_path, Models("bars", 70), names=("top", "front"))
    gateway.trigger(Direction.OUT)
    gateway.close()
    assert summary(tmp_path) == [("counted", "out", "bars", 70)]


def test_losing_sight_of_the_belt_is_recorded_with_what_was_on_it(tmp_path):
    models = Models()
    gateway, _ = gateway_for(tmp_path, models)
    gateway.follow([Transit(in_position=True)])
    eventually(lambda: models.frames)
    gateway.lose_sight("top: unplugged")
    gateway.close()
    assert [row[0] for row in summary(tmp_path)] == ["review", "manual_check"]
    assert "items may pass unseen" in stored(tmp_path)[1]["reasons"][0]


def test_an_item_seen_again_after_a_loss_of_sight_is_not_sure(tmp_path, clock_without_stalls):
    models = Models()
    gateway, _ = gateway_for(tmp_path, models)
    gateway.follow([Transit(in_position=True)])
    eventually(lambda: models.frames)
    gateway.lose_sight("top: paused")
    gateway.regain_sight()
    pass_through(gateway, models, "forward")
    assert [row[0] for row in summary(tmp_path)] == ["review", "manual_check", "review"]


def test_a_crash_of_the_gateway_is_recorded(tmp_path):
    _, rig = gateway_for(tmp_path, Models())
    (gap,) = rig.store.close_interrupted()
    assert has(gap.reasons, RigReason.MAY_HAVE_PASSED_UNSEEN)
