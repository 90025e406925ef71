from dataclasses import replace

import numpy as np
import pytest

from steel_inventory.domain.frames import Frame
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.lens import l515_lens
from steel_inventory.domain.location_labels import LocationLabels
from steel_inventory.domain.locations import Location
from steel_inventory.domain.observation import Observation
from steel_inventory.domain.poses import OPTICAL_IN_BODY, pose_from
from steel_inventory.domain.view import View
from steel_inventory.rigs.label_sightings import sightings_in
from steel_inventory.rigs.load_labels import concluded_with_tags, with_load_labels
from steel_inventory.rigs.setup.label_place import LabelPlace
from steel_inventory.rigs.whereabouts import whereabouts
from steel_inventory.simulation.labels import location_label, tag
from steel_inventory.simulation.loads.camera import render, sensed_depth
from steel_inventory.simulation.loads.furniture import Body
from steel_inventory.simulation.loads.piece import Finish
from steel_inventory.simulation.loads.scene import LOCATION_SIZE_M, make_scene
from steel_inventory.simulation.loads.solids import box
from support.barcodes import photo_of
from support.results import seen

SENT_TO_A2 = Inspection(Kind.SWEEP, "A-02", location_size_m=LOCATION_SIZE_M)


def seen_from_the_aisle(*labels):
    """Each is a picture with its y and z, on the front of the rack."""
    scene = make_scene(0, "empty")
    for picture, y_m, z_m in labels:
        square = np.array([(0, 1, 1), (0, -1, 1), (0, -1, -1), (0, 1, -1)]) * 0.11
        board = Body(box((0.01, 0.3, 0.3), (-0.684, y_m, z_m)).triangles, Finish((0.5, 0.5, 0.5)))
        scene = replace(scene, bodies=(*scene.bodies, board)).with_poster(
            picture, square + np.array((-0.69, y_m, z_m))
        )
    pose, lens = pose_from((-2.6, 0, 0.3)) @ OPTICAL_IN_BODY, l515_lens(1280)
    view = render(scene, pose, lens, 1280, 720)
    return sightings_in(
        View.of("front", Frame(view.color, sensed_depth(view, np.random.default_rng(0)), lens, pose=pose))
    )


def on_the_beam(**names_at_y_m):
    return seen_from_the_aisle(
        *((location_label(f"A-0{name[1]}"), y_m, -0.06) for name, y_m in names_at_y_m.items())
    )


def where(sightings, listed=(), place=None):
    found = whereabouts(SENT_TO_A2, sightings, LocationLabels(listed), place or LabelPlace())
    return found.location_read, found.elsewhere and found.elsewhere.cause.code


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({"a1": 1.1, "a2": 0.05, "a3": -1.1}, ("A-02", None)),
        ({"a2": 1.1, "a3": 0.0}, ("A-03", "wrong_place")),
        ({"a1": 1.1, "a3": -1.1}, ("", None)),
        ({"a2": 1.1}, ("", "label_to_one_side")),
        ({"a2": 0.5, "a3": -0.6}, ("", None)),
    ],
)
def test_only_the_label_in_front_is_this_places(labels, expected):
    sightings = on_the_beam(**labels)
    assert len(sightings) == len(labels)
    assert where(sightings) == expected


def test_the_label_of_the_shelf_above_is_not_this_ones_unless_the_site_hangs_them_so():
    sightings = seen_from_the_aisle((location_label("A-02"), 0, 0.8))
    assert where(sightings) == ("", None)
    assert where(sightings, place=LabelPlace(xyz_m=(-0.68, 0, 0.8))) == ("A-02", None)


def test_a_label_that_cannot_be_placed_proves_nothing():
    assert where([replace(each, at_m=None) for each in on_the_beam(a2=0)]) == ("", None)


def test_the_sites_own_labels():
    sightings = seen_from_the_aisle((tag("0001702"), 0, -0.06))
    assert where(sightings) == ("", None)
    assert where(sightings, [Location("A-02", label="0001702")]) == ("A-02", None)
    assert where(sightings, [Location("0001702")]) == ("0001702", "wrong_place")


def test_a_neighbours_tag_and_the_racks_labels_are_not_the_loads():
    sightings = seen_from_the_aisle(
        (tag("ours"), 0.2, 0.3),
        (tag("next door"), -0.9, 0.3),
        (tag("max 900 kg"), 0.4, -0.06),
    )
    assert len(sightings) == 3
    one = replace(SENT_TO_A2, observations=(Observation("insulator"),))
    assert with_load_labels(one, sightings).observations[0].labels == ("ours",)
    two = replace(SENT_TO_A2, observations=(Observation("insulator"), Observation("bars")))
    assert with_load_labels(two, sightings) == two


def test_a_gateway_takes_the_tags_on_the_item_in_focus():
    view = replace(
        View.of("top", Frame(photo_of("ours", "LOC:GATE", "next"))), classification=seen("insulator")
    )
    view = replace(view, focus=(0.0, 0.6))
    passage = Inspection(Kind.PASSAGE, views=(view,))
    assert concluded_with_tags(passage, [sightings_in(view)], LocationLabels()).observations[0].labels == (
        "ours",
    )
    unposed = replace(passage, kind=Kind.SWEEP)
    assert concluded_with_tags(unposed, [sightings_in(view)], LocationLabels()).observations[0].labels == ()
