"""What the server does with forms that come late, twice, or from someone who counts blind."""

import io
import re
import time

import pytest

from steel_inventory.domain.roles import Role
from steel_inventory.imaging.encoding import jpeg
from steel_inventory.ledger.accounts import users
from steel_inventory.ledger.reconciliation.queue import Filter
from steel_inventory.services import count_lists, records
from steel_inventory.web.app import create_app
from support.browsing import PASSWORD
from support.pictures import bundle
from support.warehouse import CONTROLLER

COUNT = {"kind": "count", "location": "A", "item": "R12", "quantity": "5", "id": "form 1"}
AS_JSON = {"Accept": "application/json"}


@pytest.fixture
def client(site, counter):
    site.take(ends=100)
    site.book("A,R12,4321", "B,R12,50")
    users.set_password(site.ledger, "counter", PASSWORD, Role.COUNTER)
    app = create_app(site.ledger, counter)
    app.config["WTF_CSRF_ENABLED"] = False
    logged_in = app.test_client()
    logged_in.post("/login", data={"name": "counter", "password": PASSWORD})
    return logged_in


def test_what_waited_for_the_network_counts_as_of_the_first_try(site, client):
    site.enter("issue", 47.9, "A", "R12", 21)
    an_hour_ago_ns, waited = time.time_ns() - 3600e9, {"waited_ms": 3_600_000}
    client.post("/entries", data=COUNT | waited | {"quantity": "4321"})
    assert site.findings()[0] == ("A", "R12", 4321, 4321, "agrees", True)
    client.post("/count", data=waited | {"id": "upload 1", "photo": (io.BytesIO(jpeg(bundle()[0])), "a.jpg")})
    assert records.entry(site.ledger, "upload 1").stamp_ns == pytest.approx(an_hour_ago_ns, abs=120e9)


def test_a_form_that_was_changed_after_it_arrived_can_be_saved_as_well(site, client):
    client.post("/entries", data=COUNT)
    asked = client.post("/entries", data=COUNT | {"quantity": "6"}, headers=AS_JSON)
    assert (asked.status_code, asked.json["error"]) == (409, "this form has already been saved, as 5 R12")
    ((_, fields),) = asked.json["choices"]
    client.post("/entries", data=COUNT | {"quantity": "6"} | fields)
    assert site.lines()[0].quantity == 6


def test_an_item_without_a_number_is_refused_unless_the_page_offered_it(site, client):
    two_rows = COUNT | {"item": ["R12", "R25"], "quantity": ["5", ""]}
    assert "the quantity is missing" in client.post("/entries", data=two_rows).text
    assert client.post("/entries", data=two_rows | {"offered": "R25"}).status_code == 302
    assert [(line.item, line.quantity) for line in site.lines() if line.location == "A"] == [("R12", 5)]


def test_no_page_tells_a_blind_counter_the_book_or_the_rigs_number(site, client):
    sweep = site.sweep("A", 1, 8765, pictures={"front.jpg": b"8765"})
    count_lists.hand_out(site.ledger, CONTROLLER, "January", "counter", 9, Filter())
    client.post("/entries", data=COUNT | {"item": "R25"})
    rules = (rule for rule in client.application.url_map.iter_rules() if "GET" in rule.methods)
    paths = {rule.rule for rule in rules if not rule.arguments}
    paths |= {f"/records/{sweep.id}", f"/records/{sweep.id}/pictures/front.jpg", "/records/form 1"}
    paths |= {"/lists/1", "/lists/1/next", "/lists/1/count", "/takes/export.csv"}

    def that_tell():
        answers = {path: client.get(f"{path}?location=A", follow_redirects=True) for path in sorted(paths)}
        return {path for path, answer in answers.items() if re.search(rb"\b(4321|8765)\b", answer.data)}

    assert that_tell() == set()
    count_lists.take_back(site.ledger, CONTROLLER, 1)
    assert that_tell() >= {"/", "/stock", "/reviews", "/lines", "/records/form 1", f"/records/{sweep.id}"}
