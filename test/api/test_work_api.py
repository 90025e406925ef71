"""A fleet manager drives two rigs by the API of a real server."""

import json
import math
import threading
from contextlib import closing
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from werkzeug.serving import make_server

from steel_inventory.domain.roles import OWNER, Role
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.forwarding import forward
from steel_inventory.services import accounts
from steel_inventory.services.ledger_store import LedgerStore
from steel_inventory.web.app import create_app
from support.work import Site, racks, sweep_of


@pytest.fixture
def site(tmp_path):
    with closing(Ledger(tmp_path / "stock.db")) as ledger:
        yield Site(ledger, racks(2, 2))


@pytest.fixture
def client(site):
    server = make_server("127.0.0.1", 0, create_app(site.ledger, counter=None), threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.05,)).start()

    def client(role):
        token = accounts.add_token(site.ledger, OWNER, f"a {role}", Role(role))
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

        def call(method, path, body=None):
            address = f"http://127.0.0.1:{server.port}/api/v1/{path}"
            request = Request(address, json.dumps(body or {}).encode(), headers, method=method)
            try:
                with urlopen(request) as answer:
                    return json.loads(answer.read() or "null")
            except HTTPError as refusal:
                return refusal.code, json.load(refusal)["error"]

        return call

    yield client
    server.shutdown()


def test_a_fleet_manager_closes_a_stock_take_though_it_sends_everything_twice(site, client, tmp_path):
    call, looked_by = client("counter"), {}
    stores = {
        rig: LedgerStore(tmp_path / f"{rig}.db", rig, central=site.ledger.name) for rig in ("agv1", "agv2")
    }

    def twice(path, body=None):
        first, second = call("POST", path, body), call("POST", path, body)
        assert first == second
        return first

    for _ in range(5):
        answers = [twice("work/visits", {"rig": rig, "x_m": 0, "y_m": 0}) for rig in stores]
        for visit in filter(None, (answer["visit"] for answer in answers)):
            assert visit["pose"]["yaw_rad"] == pytest.approx(math.pi / 2)
            assert twice(f"work/visits/{visit['id']}/renew") == visit
            record = sweep_of(SimpleNamespace(**visit), 48 if visit["location"] == "1-1" else 50)
            stores[visit["rig"]].finish(record)
            assert (
                twice(f"work/visits/{visit['id']}/report", {"outcome": "seen", "record": record.id}) is None
            )
            looked_by.setdefault(visit["location"], []).append(visit["rig"])
        for store in stores.values():
            forward(store.ledger, site.ledger)

    assert answers == [{"visit": None, "ask_again_s": None, "all_done": True}] * 2
    assert looked_by["1-1"] == ["agv1", "agv2"]
    progress = call("GET", "work")
    assert (progress["agrees"], progress["differs"], progress["done"]) == (3, 1, 4)
    assert [
        (row["location"], row["looks"]) for row in call("GET", "work/locations?state=differs")["items"]
    ] == [("1-1", 2)]
    assert all(line.is_closed_by_rigs for line in site.lines())


def test_a_pose_that_is_sent_with_the_locations_comes_back_with_the_visit(site, client):
    call, pose = client("controller"), {"x_m": 1.25, "y_m": -2, "heading_deg": 270, "shelf_height_m": 1.125}
    assert call("PUT", "locations", {"items": [{"name": "1-1", **pose}]})["count"] == 1
    visit = call("POST", "work/visits", {"rig": "agv1"})["visit"]
    assert visit["pose"] == pose | {"yaw_rad": pytest.approx(-math.pi / 2)}


def test_refusals_name_their_cause(site, client):
    viewer, call = client("viewer"), client("counter")
    visit = f"work/visits/{call('POST', 'work/visits', {'rig': 'agv1'})['visit']['id']}"
    writes = {"work/visits": {"rig": "a"}, f"{visit}/report": {"outcome": "failed"}}
    for path in (*writes, f"{visit}/renew", f"{visit}/give-back"):
        assert viewer("POST", path, writes.get(path))[0] == 403
    assert viewer("GET", "work")["rigs"] == {"agv1": "1-1"}
    assert call("PATCH", "work/settings", {"most_looks": 1})[0] == 403
    assert call("POST", "work/revisits")[0] == 403
    assert call("POST", "work/visits", {"rig": "a", "x_m": 1}) == (400, "give both x_m and y_m, or neither")
    assert call("POST", "work/visits", {"rig": "a", "take": "May"}) == (
        404,
        "there is no stock-take named May",
    )
    assert call("POST", "work/visits/none/renew") == (404, "there is no visit none")
    assert call("POST", f"{visit}/report", {"outcome": "seen"})[0] == 400

    assert call("POST", f"{visit}/give-back") is None
    assert call("POST", f"{visit}/renew")[0] == 409
    assert call("POST", f"{visit}/report", {"outcome": "blocked"})[0] == 409


def test_a_controller_sets_limits_and_cycle_counts(site, client):
    call = client("controller")
    assert call("PATCH", "work/settings", {"lease_s": 30, "most_failures": 1})["most_looks"] == 3
    visit = call("POST", "work/visits", {"rig": "agv1"})["visit"]
    assert visit["lease_s"] == 30
    call("POST", f"work/visits/{visit['id']}/report", {"outcome": "blocked"})
    assert call("POST", "work/revisits") == {"locations": ["1-1"]}
    assert client("counter")("PUT", "cycle-counts/schedule", {"locations": 2})[0] == 403
    schedule = call("PUT", "cycle-counts/schedule", {"locations": 2, "first": "2090-01-01T06:00"})
    assert call("GET", "cycle-counts/schedule") == schedule
    assert schedule["next"].startswith("2090-01-01")
    started = call("POST", "cycle-counts")
    assert call("GET", f"stock-takes/{started['name'].replace(' ', '%20')}")["locations"] == ["1-1", "1-2"]
    assert [row["location"] for row in call("GET", "cycle-counts/preview")["items"]] == ["2-1", "2-2"]
    assert call("DELETE", "cycle-counts/schedule") is None
    assert call("GET", "cycle-counts/schedule")[0] == 404
