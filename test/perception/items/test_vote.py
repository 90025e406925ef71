import numpy as np
import pytest

from steel_inventory.learning.training.stage_two import calibrate
from steel_inventory.perception.items.card import ClassifierCard, ItemCard, NetworkCard
from steel_inventory.perception.items.vote import Opinions, VoteSettings, decide

REAL = ItemCard(seen_in="captures", color_radius=0.3, depth_radius=0.1)
CARD = ClassifierCard(
    files={},
    data="",
    classes=("band", "pin", "unknown"),
    items={"band": REAL, "pin": REAL.model_copy(update={"seen_in": "renders"}), "taught": REAL},
    input_size=(96, 96),
    describer_size=(112, 112),
    depth_encoding="normals",
    color=NetworkCard(architecture="a", temperature=1, weight=0.75),
    depth=NetworkCard(architecture="a", temperature=1, weight=0.25),
    training={},
)
BAND, PIN, OTHER = [0.98, 0.01, 0.01], [0.01, 0.98, 0.01], [0.01, 0.01, 0.98]


def vote(color, depth, real=True, settings=None, **strangeness):
    radii = np.array([0.3, np.nan if depth is None else 0.1])
    distances = {
        name: radii * value for name, value in ({"band": 0.8, "pin": 0.8, "taught": 3} | strangeness).items()
    }
    opinions = Opinions(np.array(color), None if depth is None else np.array(depth), distances)
    return decide(opinions, CARD, settings or VoteSettings(), real)


@pytest.mark.parametrize(
    ("result", "status", "item", "reason"),
    [
        (vote(BAND, BAND), "identified", "band", None),
        (vote(BAND, [0.3, 0.4, 0.3]), "identified", "band", None),
        (vote(BAND, None), "identified", "band", "colour alone"),
        (vote(BAND, PIN), "review", "band", "the networks disagree"),
        (vote([0.6, 0.4, 0], [0.6, 0.4, 0]), "review", "band", "only 0.60"),
        (vote(OTHER, OTHER), "unknown", None, "outside the catalogue"),
        (vote(BAND, BAND, band=1.2), "review", "band", "unusual"),
        (vote(BAND, BAND, band=1.5), "unknown", None, "unlike every known picture"),
        (vote(PIN, PIN), "review", "pin", "known only from renders"),
        (vote(PIN, PIN, real=False), "identified", "pin", None),
        (vote(BAND, PIN, band=2, pin=2, taught=0.7), "review", "taught", "teach it again"),
        (vote(BAND, BAND, taught=0.82), "review", "band", "only 0.5"),
    ],
)
def test_decisions(result, status, item, reason):
    assert (result.status, result.item) == (status, item)
    assert reason in result.reasons[0].sentence if reason else result.reasons == ()
    assert sum(result.probabilities.values()) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("weights", "band"), [({}, 0.7375), ({"color_weight": 0.5}, 0.495), ({"depth_weight": 1}, 0.01)]
)
def test_the_vote_is_the_weighted_sum(weights, band):
    assert vote(BAND, PIN, settings=VoteSettings(**weights)).probabilities["band"] == pytest.approx(band)


def test_calibration_cools_an_overconfident_network_and_prefers_the_better():
    rng = np.random.default_rng(0)
    truths = rng.integers(3, size=600)
    good, poor = (np.eye(3)[truths] * signal + rng.normal(size=(600, 3)) for signal in (3, 1))
    blend = calibrate(3 * good, 5 * poor, truths, scenes=300)
    assert (blend.color_temperature, blend.depth_temperature) == pytest.approx((1, 5), rel=0.3)
    assert blend.color_weight > 0.7
