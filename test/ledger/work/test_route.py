import cmath
import math
import random
from dataclasses import replace
from itertools import groupby, pairwise

import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.locations import Location
from steel_inventory.domain.visits import VisitOutcome
from steel_inventory.ledger.work.route import aisles_of
from steel_inventory.services import location_list, work
from support.warehouse import CONTROLLER
from support.work import Site, racks


def aisle(name):
    return name.split("-")[0]


def by_name(listed):
    return {each.name: each for each in listed}


@pytest.mark.parametrize("degrees", [0, 17, 45, 90, 133])
def test_aisles_are_found_however_the_map_is_turned_and_roughly_surveyed(degrees):
    chance = random.Random(degrees)

    def turned(place, side):
        survey_error = complex(chance.gauss(0, 0.03), chance.gauss(0, 0.03))
        at = complex(place.x_m + 0.4 * side, place.y_m) * cmath.rect(1, math.radians(degrees)) + survey_error
        return replace(place, name=f"{place.name}{'LR'[side]}", x_m=at.real, y_m=at.imag)

    listed = [turned(place, side) for place in racks(6, 40) for side in (0, 1)]
    chance.shuffle(listed)
    found = aisles_of(by_name(listed), by_name(listed))
    assert sorted("".join({aisle(name) for name in each}) for each in found) == list("123456")
    for each in found:
        bays = [int(name.split("-")[1][:-1]) for name in each]
        assert bays in (sorted(bays), sorted(bays, reverse=True))


def test_a_yard_without_aisles_is_driven_in_strips():
    chance = random.Random(0)
    yard = by_name(Location(str(n), "", chance.uniform(0, 100), chance.uniform(0, 100)) for n in range(300))
    strips = [[(yard[name].x_m, yard[name].y_m) for name in strip] for strip in aisles_of(yard, yard)]
    route = [(0, 0)]
    while strips:  # as a rig does, it enters the next strip at the nearer end
        ways = [(way, strip) for strip in strips for way in (strip, strip[::-1])]
        way, strip = min(ways, key=lambda each: math.dist(each[0][0], route[-1]))
        route += way
        strips.remove(strip)
    way_m = sum(math.dist(*step) for step in pairwise(route[1:]))
    shortest_tour_m = 0.7124 * math.sqrt(300 * 100 * 100)  # for many random points
    assert len(route[1:]) == 300
    assert way_m < 1.5 * shortest_tour_m


def test_a_rig_goes_up_one_aisle_and_down_the_next_and_takes_each_bays_shelves_together(sqlite):
    site = Site(sqlite, racks(2, 3, levels=2))
    site.see(first := site.ask(at=(5, 4)).visit)
    route = [first.location, *(site.visit().location for _ in range(11))]
    assert [bay for bay, _ in groupby(name[:3] for name in route)] == [
        "2-3",
        "2-2",
        "2-1",
        "1-1",
        "1-2",
        "1-3",
    ]


def test_rigs_keep_to_aisles_of_their_own_and_share_the_last_from_its_ends(sqlite):
    site = Site(sqlite, racks(2, 4))
    assert [site.ask(rig, at=(0, -2)).visit.location for rig in "abc"] == ["1-1", "2-1", "1-4"]


def test_a_rig_leaves_an_aisle_that_is_blocked(sqlite):
    site = Site(sqlite, racks(2, 4))
    for _ in range(2):
        work.finish(sqlite, site.ask().visit.id, VisitOutcome.BLOCKED)
    assert [aisle(site.visit().location) for _ in range(5)] == list("22221")


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("heading", "-90"),
        ("Heading", "-90°"),
        ("heading (°)", "-90"),
        ("heading_deg", "-90"),
        ("yaw_rad", "-1.5708"),
        ("Yaw [rad]", "-1.5708"),
        ("yaw", "-1.5708 rad"),
        ("yaw (rad)", "-90°"),
    ],
)
def test_the_list_gives_headings_in_degrees_or_radians(sqlite, header, cell):
    content = f"location,x,y,{header},shelf height (mm)\nA,1,2,{cell},1200\nYard,,,,".encode()
    reading = location_list.import_list(sqlite, CONTROLLER, content)
    assert location_list.every_location(sqlite)[0] == Location(
        "A", "", 1, 2, "", pytest.approx(-90, 1e-4), 1.2
    )
    assert "without x, y and heading, so no mission drives to them: Yard" in reading.remarks.notes


@pytest.mark.parametrize(
    ("cell", "why"),
    [
        ("1.5708", "may be in radians"),
        ("0.52\nB,1,3,3.66", "may be in radians"),
        ("900", "from -360 to 360"),
        ("100 gon", "is in 'gon'"),
    ],
)
def test_a_heading_that_may_turn_the_rig_the_wrong_way_is_refused(sqlite, cell, why):
    with pytest.raises(InputError, match=why):
        location_list.import_list(sqlite, CONTROLLER, f"location,x,y,yaw\nA,1,2,{cell}".encode())


def test_a_small_heading_among_large_ones_is_in_degrees(sqlite):
    location_list.import_list(sqlite, CONTROLLER, b"location,x,y,theta\nA,1,2,0.52\nB,1,3,180.52")
    assert [each.heading_deg for each in location_list.every_location(sqlite)] == [0.52, 180.52]


@pytest.mark.parametrize(("row", "why"), [("1,2,1200", "shelf height of A"), ("1,99999999999,0", "y of A")])
def test_a_position_that_cannot_be_in_metres_is_refused(sqlite, row, why):
    with pytest.raises(InputError, match=f"{why} .* name its unit"):
        location_list.import_list(sqlite, CONTROLLER, f"location,x,y,shelf height\nA,{row}".encode())


def test_the_positions_show_the_decimal_mark_of_the_headings(sqlite):
    location_list.import_list(sqlite, CONTROLLER, b"location,x,y,yaw (rad)\nA,1.25,2,3.142")
    assert location_list.every_location(sqlite)[0].heading_deg == pytest.approx(180, abs=0.1)


def test_shelves_whose_heights_were_not_read_are_pointed_out(sqlite):
    content = b"location,x,y,heading,elevation\nA,1,2,90,0\nB,1,2,90,1.4\nC,1,2,-90,0"
    assert (
        location_list.import_list(sqlite, CONTROLLER, content).remarks.notes[-1].endswith("one place: A, B")
    )
