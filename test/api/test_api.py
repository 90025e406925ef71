import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from openapi_spec_validator import validate

from steel_inventory.domain.roles import OWNER, Role
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import accounts
from steel_inventory.web.app import create_app
from support.warehouse import Warehouse

BOOK = {"lines": [{"location": "A", "item": "R12", "quantity": 10}]}
RECEIPT = {"kind": "receipt", "location": "A", "item": "R12", "quantity": 5}


@pytest.fixture
def site(tmp_path):
    return Warehouse(Ledger(tmp_path / "stock.db"))


def caller(ledger, role="controller"):
    app, token = create_app(ledger, counter=None), accounts.add_token(ledger, OWNER, f"a {role}", Role(role))

    def call(method, path, body=None, key=None, **more):
        headers = {"Authorization": f"Bearer {token}"} | ({"Idempotency-Key": key} if key else {})
        path = path if path.startswith("/") else f"/api/v1/{path}"
        return app.test_client().open(path, method=method, headers=headers, **(more or {"json": body}))

    call.app = app
    return call


@pytest.fixture
def api(site):
    return caller(site.ledger)


def test_the_description_is_valid_and_all_that_it_lists_needs_a_token(api):
    anybody = api.app.test_client()
    description = anybody.get("/api/v1/openapi.json").json
    validate(description)
    assert set(description["paths"]["/movements"]["post"]["responses"]) == {"201", "default"}
    operations = [(method, path) for path, methods in description["paths"].items() for method in methods]
    assert len(operations) > 20
    for method, path in [*operations, ("get", "/nothing")]:
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Basic YTpi"}):
            answer = anybody.open("/api/v1" + re.sub("{.*?}", "x", path), method=method, headers=headers)
            assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer"), path


def test_a_token_from_the_command_line_works_until_it_is_removed_and_is_stored_hashed(site, api, cli):
    site.book("A,R12,10", "B,R25,-2")
    where = "--ledger", site.ledger.name
    token = cli("tokens", "add", "erp", "--role", "viewer", "--json", *where).rows[0]["token"]
    headers = {"Authorization": f"Bearer {token}"}
    stock = api.app.test_client().get("/api/v1/stock", headers=headers).json
    assert stock == {"items": cli("stock", "list", "--json", *where).rows, "next": None}
    assert cli("tokens", "list", "--json", *where).rows[-1]["role"] == "viewer"
    assert not any(token.encode() in file.read_bytes() for file in site.ledger.file.parent.glob("stock.db*"))
    assert "already" in cli("tokens", "add", "erp", "--role", "admin", *where).err
    assert cli("tokens", "remove", "erp", *where).status == 0
    assert api.app.test_client().get("/api/v1/stock", headers=headers).status_code == 401


def test_each_role_may_do_what_it_should_and_no_more(site, api):
    book = api("POST", "books", BOOK).json["record"]
    api("POST", "stock-takes", {"name": "May"})
    doubt = site.sweep("A", 47, 9, "review")
    by_a_counter = [
        ("POST", "movements", RECEIPT),
        ("POST", "counts", {"location": "A", "item": "R12", "quantity": 1}),
    ]
    by_a_controller = [
        ("POST", "books", BOOK),
        ("DELETE", f"books/{book}", None),
        ("PUT", "catalogue", {"items": [{"code": "R12", "item": "bars"}]}),
        ("PUT", "locations", {"items": [{"name": "A"}]}),
        ("POST", f"reviews/{doubt.id}", {"revision": 0}),
        ("POST", "stock-takes", {"name": "June"}),
        ("POST", "stock-takes/June/cancel", None),
        ("POST", "stock-takes/May/sign", {}),
    ]
    viewer, counter = caller(site.ledger, "viewer"), caller(site.ledger, "counter")
    assert {viewer(*write).status_code for write in by_a_counter + by_a_controller} == {403}
    assert {counter(*write).status_code for write in by_a_controller} == {403}
    assert {counter(*write).status_code for write in by_a_counter} == {201}
    assert {api(*write).status_code for write in by_a_controller} == {200, 201}
    for path in ("books", "catalogue", "locations", "movements", "reviews", "stock-takes/May/differences"):
        assert viewer("GET", path).status_code == 200


def test_a_write_sent_twice_with_one_key_is_stored_once(ledger):
    api = caller(ledger)
    for path, body in (("books", BOOK), ("movements", RECEIPT), ("stock-takes", {"name": "May"})):
        with ThreadPoolExecutor(3) as pool:
            answers = list(pool.map(api, ["POST"] * 3, [path] * 3, [body] * 3, [path] * 3))
        assert [(each.status_code, each.json) for each in answers] == [(201, answers[0].json)] * 3
        assert len(api("GET", path).json["items"]) == 1
    assert api("POST", "movements", RECEIPT | {"quantity": 6}, "movements").status_code == 409
    assert api("GET", "stock").json["items"][0]["quantity"] == 15


def test_a_repeat_is_stored_once_even_if_the_server_stopped_before_keeping_its_answer(site, api):
    for path, body in (("books", BOOK), ("movements", RECEIPT)):
        first = api("POST", path, body, path).json
        with site.ledger.writing() as connection:
            connection.exec_driver_sql("DELETE FROM answered_writes")
        assert api("POST", path, body, path).json["record"] == first["record"]
        assert len(api("GET", path).json["items"]) == 1


def test_pages_give_every_row_once_while_stock_moves(site, api):
    site.book(*(f"L{number},R12,5" for number in range(7)))
    locations, following = [], "stock?limit=3"
    while following:
        page = api("GET", following).json
        locations += [row["location"] for row in page["items"]]
        following = page["next"]
        api("POST", "movements", RECEIPT | {"location": f"A{len(locations)}", "new": True})
    assert locations == [f"L{number}" for number in range(7)]
    first = api("GET", "movements?limit=2").json
    assert [row["location"] for row in first["items"] + api("GET", first["next"]).json["items"]] == [
        "A3",
        "A6",
        "A7",
    ]


def test_an_export_is_asked_about_and_its_answer_is_kept(api):
    export = b"Bin;Material;Menge;ME\nA;R12;2;BND"
    asked = api("POST", "books/file", data=export)
    assert (asked.status_code, asked.json["questions"][0]["key"]) == (400, "unit:BND")
    tried = api("POST", "books/file?map=unit:BND=50 pieces&dry_run=true", data=export).json
    assert (tried["pieces"], api("GET", "books").json["items"]) == (100, [])
    api("POST", "books/file?map=unit:BND=50 pieces", data=export)
    in_pounds = {
        "lines": [BOOK["lines"][0] | {"quantity": "117.5", "unit": "lb"}],
        "map": ["unit:lb=0.4536 kg"],
    }
    assert api("POST", "books", in_pounds).json["pieces"] == 10
    book = api("POST", "books/file", data=export).json["record"]
    assert api("GET", f"books/{book}/lines").json["items"][0]["quantity"] == 100


def test_the_catalogue_and_the_locations_come_back_as_they_were_sent(api):
    article = {"code": "007", "item": "bars", "kg_per_piece": 1.25, "barcodes": ["REBAR 12, B500", "0401"]}
    location = {"name": "A", "zone": "Hall", "x_m": 1.125, "y_m": 0, "label": "0017"}
    for path, sent in (("catalogue", article), ("locations", location)):
        assert api("PUT", path, {"items": [sent]}).json == {"count": 1, "notes": []}
        assert api("GET", path).json["items"][0].items() >= sent.items()
    assert "the location B" in api("POST", "movements", RECEIPT | {"location": "B"}).json["error"]


def test_a_review_is_settled_once_and_keeps_its_evidence(site, api):
    site.book("A,R12,10")
    site.sweep("A", 47, 9, "review", pictures={"front.jpg": b"evidence"})
    case = api("GET", "reviews").json["items"][0]
    assert (case["booked"], case["suggested"]) == ({"R12": 10}, {"R12": 9})
    settlement = {"revision": case["revision"], "found": [{"item": "R12", "quantity": 8}]}
    assert api("POST", f"reviews/{case['record']}", settlement).status_code == 200
    assert api("POST", f"reviews/{case['record']}", {"revision": 0, "void": True}).status_code == 409
    evidence = api("GET", f"evidence/{case['record']}").json
    assert (evidence["quantity"], evidence["corrections"][0]["by"]) == (8, "a controller")
    assert api("GET", evidence["pictures"][0]).data == b"evidence"


def test_bad_requests_are_refused_by_name(api):
    api("POST", "books", BOOK)
    for request, status, cause in (
        (("POST", "movements", RECEIPT | {"unit": "kg"}), 400, "unit: Extra"),
        (("POST", "movements", RECEIPT | {"quantity": 1.5}), 400, "quantity"),
        (("POST", "movements", RECEIPT | {"quantity": -1}), 400, "quantity"),
        (("POST", "movements", RECEIPT | {"at": "2099-01-01 10:00"}), 400, "future"),
        (("POST", "books", {"lines": [BOOK["lines"][0] | {"unit": "lb"}]}), 400, "'lb'"),
        (("POST", "books", BOOK | {"as_of": "2020-01-01"}), 400, "time of day"),
        (("GET", "stock?limit=0"), 400, "limit"),
        (("GET", "stock-takes/May/postings"), 404, "May"),
        (("GET", "evidence/missing"), 404, "missing"),
    ):
        answer = api(*request)
        assert (answer.status_code, cause in answer.json["error"]) == (status, True), answer.json
    assert api("POST", "books", data="{", content_type="application/json").status_code == 400
