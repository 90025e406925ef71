import pytest

from steel_inventory.domain.status import Status
from steel_inventory.perception.items.classifier import Classifier
from steel_inventory.perception.items.teaching import teach_sweep
from steel_inventory.perception.items.vote import VoteSettings
from steel_inventory.perception.loads import LoadReader
from steel_inventory.perception.pieces.counter import PieceCounter
from steel_inventory.simulation.loads.piece import Finish, make_piece
from steel_inventory.simulation.loads.scene import make_scene
from support.loads import sweep_of

BROWN = Finish((0.42, 0.58, 0.72))
SMALL, LARGE, UNTAUGHT = (make_piece(1, "carton", length_m, BROWN) for length_m in (0.22, 0.24, 0.26))


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    classifier = Classifier(vote=VoteSettings(site=tmp_path_factory.mktemp("site")))
    for name, carton in ("small", SMALL), ("large", LARGE):
        teach_sweep(classifier, name, sweep_of(make_scene(1, "apart", carton, 2)), 2)
    return LoadReader(classifier, PieceCounter.load())


def test_cartons_of_one_colour_are_told_apart_by_their_measures(reader):
    sweep = sweep_of(make_scene(1, "stack", LARGE, 23))
    assert reader.classifier.identify(sweep).status is Status.REVIEW
    seen = reader.read(sweep)
    assert (seen.classification.status, seen.classification.item) == (Status.IDENTIFIED, "large")
    assert seen.pieces.count == 23


def test_an_untaught_carton_of_that_colour_is_not_identified(reader):
    seen = reader.read(sweep_of(make_scene(1, "stack", UNTAUGHT, 23)))
    assert seen.classification.status is not Status.IDENTIFIED
