"""The rigs' health, the map and the metrics, through the API and the command line."""

import random
import re
from dataclasses import replace

import pytest
from prometheus_client.parser import text_string_to_metric_families

from steel_inventory.domain.locations import Location
from steel_inventory.domain.roles import OWNER, Role
from steel_inventory.domain.visits import VisitOutcome
from steel_inventory.services import accounts, work
from steel_inventory.services.fleet.floor_plan import AREA_PLACES, FloorPlan
from steel_inventory.web.app import create_app
from support.reporting import report
from support.work import Site, racks


def reader(ledger):
    client, token = (
        create_app(ledger, None).test_client(),
        accounts.add_token(ledger, OWNER, "it", Role.VIEWER),
    )
    return lambda path, token=token: client.get(
        f"/api/v1/{path}", headers={"Authorization": f"Bearer {token}"}
    )


def samples(text):
    families = text_string_to_metric_families(text)
    return {
        (s.name.removeprefix("steel_inventory_"), *s.labels.values()): s.value
        for f in families
        for s in f.samples
    }


def test_each_rigs_health(ledger, cli):
    report(ledger, "agv10")
    report(ledger, "agv2", lacking={"front": "unplugged"}, waiting=3)
    report(ledger, "far", silent_sec=61, lacking={"front": "unplugged"})
    report(ledger, "off", silent_sec=9000, has_stopped=True)
    report(ledger, "slow", clock_ahead_sec=-3600)
    rows = reader(ledger)("rigs").json["items"]
    assert [(row["rig"], row["health"], row["waiting"]) for row in rows] == [
        ("agv2", "not_ready", 3),
        ("agv10", "ready", 0),
        ("far", "silent", 0),
        ("off", "stopped", 0),
        ("slow", "warning", 0),
    ]
    assert (rows[0]["remarks"], "3600 s behind" in rows[4]["remarks"][0]) == (["front: unplugged"], True)
    assert cli("rigs", "forget", "off", "--ledger", ledger.name).status == 0
    assert "no rig named off" in cli("rigs", "forget", "off", "--ledger", ledger.name).err
    assert len(cli("rigs", "list", "--ledger", ledger.name).out.splitlines()) == 1 + 4


def test_the_map_follows_the_lines_and_the_work_list(ledger):
    site, get = Site(ledger, racks(1, 6), most_failures=1), reader(ledger)
    site.sweep("1-1", 1, 50)
    site.enter("count", 1, "1-2", "R12", 40)
    site.sweep("1-3", 1, 48, "review")

    def states():
        return {
            row["location"]: (row["state"], row["rig"])
            for row in get("stock-takes/January/map").json["items"]
        }

    assert [state for state, _ in states().values()] == [
        "agrees",
        "differs",
        "waits_for_person",
        *["not_visited"] * 3,
    ]
    blocked = site.ask("agv1", at=(0, 7.5)).visit
    assert states()["1-3"][0] == "waits_for_rig"
    assert states()[blocked.location] == ("not_visited", "agv1")
    work.finish(ledger, blocked.id, VisitOutcome.BLOCKED)
    assert states()[blocked.location] == ("waits_for_person", None)
    site.wait(3600)
    assert states()["1-3"][0] == "waits_for_person"  # no rig is at work any more


def test_the_servers_metrics_need_a_token_and_callers_make_no_labels(central):
    site, get = Site(central, racks(1, 3)), reader(central)
    site.visit(50)
    report(central, "agv1", silent_sec=100, waiting=7)
    assert get("metrics", token="wrong").status_code == 401
    get("nothing"), get("stock-takes/none/map"), get("metrics")
    before = samples(get("metrics").text)
    get("nothing else"), get("stock-takes/nor this/map")
    text = get("metrics").text
    assert samples(text).keys() == before.keys()
    assert (before["fleet_health", "silent", "agv1"], before["fleet_records_waiting", "agv1"]) == (1, 7)
    assert [before["stock_take_locations", state] for state in ("agrees", "not_visited")] == [1, 2]
    assert not re.search("January|R12|1-1|controller", text)


def test_the_metrics_say_when_the_ledger_fails(central):
    metrics = create_app(central, None).config["METRICS"]
    with central.writing() as connection:
        connection.exec_driver_sql("DROP TABLE rig_reports")
    assert samples(metrics.as_text().decode())[("ledger_up",)] == 0


def surveyed(locations):
    source = random.Random(1)
    return [
        replace(a, x_m=a.x_m + source.uniform(-0.1, 0.1), y_m=a.y_m + source.uniform(-0.1, 0.1))
        for a in locations
    ]


def test_a_floor_plan_keeps_directions_levels_and_sides():
    facing = Location("opposite", "", 0, 0, "", 270, 0)
    far_off, nowhere = Location("typo", "", 4000, 0), [Location(name) for name in ("Z-10", "Z-9", "Y-1")]
    plan = FloorPlan.of([*surveyed(racks(2, 2, 2)), facing, far_off, *nowhere])
    (area,) = plan.areas
    names = {cell: [[each.name for each in stack] for stack in bay] for cell, bay in area.bays.items()}
    assert names == {
        (0, 0): [["1-2a", "1-2b"]],
        (0, 1): [["2-2a", "2-2b"]],
        (1, 0): [["1-1a", "1-1b"], ["opposite"]],
        (1, 1): [["2-1a", "2-1b"]],
        (1, 2): [["typo"]],
        (2, 0): [["Y-1"]],
        (3, 0): [["Z-9"]],
        (3, 1): [["Z-10"]],
    }
    assert ([plan.levels[name] for name in ("1-1a", "1-1b", "opposite")], plan.unplaced) == ([1, 2, 1], 3)


@pytest.mark.parametrize(
    "locations", [racks(30, 30, 3), racks(1, 900), racks(900, 1), [Location(f"A-{n}") for n in range(900)]]
)
def test_a_large_site_is_cut_into_areas_that_hold_each_location_once(locations):
    areas = [[each.name for each in area.locations] for area in FloorPlan.of(locations).areas]
    assert sorted(name for area in areas for name in area) == sorted(each.name for each in locations)
    assert max(map(len, areas)) <= AREA_PLACES
