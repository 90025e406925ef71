import io
import re
import time

import pytest
from PIL import ExifTags, Image

from steel_inventory.domain.roles import OWNER, Role
from steel_inventory.ledger.accounts import users
from steel_inventory.ledger.storage import entries
from steel_inventory.services import accounts
from steel_inventory.web.app import MAX_UPLOAD_BYTES, create_app
from support.pictures import bundle
from support.warehouse import Warehouse

PASSWORD = "long enough"


@pytest.fixture
def client(ledger, counter):
    users.set_password(ledger, "controller", PASSWORD)
    return create_app(ledger, counter).test_client()


def post(client, path, **fields):
    token = re.search(r'name="csrf_token" value="([^"]+)"', client.get("/login").text)[1]
    return client.post(path, data={"csrf_token": token, **fields})


def log_in(client, password=PASSWORD):
    return post(client, "/login", name="controller", password=password).status_code


def test_every_page_and_picture_needs_the_login(client, ledger):
    sweep = Warehouse(ledger).sweep("A", 1, 5, pictures={"front.jpg": b"evidence"})
    picture = f"/records/{sweep.id}/pictures/front.jpg"
    rules = [
        rule
        for rule in client.application.url_map.iter_rules()
        if not re.match("/(static|login|first)", rule.rule)
    ]
    for rule in rules:
        path = re.sub("<.*?>", "book" if "book" in rule.rule else "csv", rule.rule)
        response = client.get(path) if "GET" in rule.methods else post(client, path)
        assert response.location == "/login", rule
    assert (len(rules) > 15, client.get(picture).status_code) == (True, 302)
    assert (log_in(client), client.get(picture).data) == (302, b"evidence")
    for path in (
        "/",
        "/reviews",
        "/stock",
        "/stock?totals=1",
        "/history",
        "/history?location=A",
        f"/records/{sweep.id}",
    ):
        assert client.get(path).status_code == 200
    users.set_password(ledger, "controller", "another password")
    assert client.get(picture).status_code == 302


def test_attempts_are_limited_and_passwords_hashed(client, ledger):
    assert [log_in(client) for _ in range(6)] == [302] * 6
    assert [log_in(client, "wrong") for _ in range(6)] == [401] * 5 + [429]
    assert log_in(client) == 429
    with ledger.reading() as connection:
        assert connection.exec_driver_sql("SELECT password_hash FROM users").scalar().startswith("scrypt:")


def test_the_first_accounts_link_is_dead_once_there_is_one(client):
    link = f"/first-account/{client.application.config['FIRST_ACCOUNT_KEY']}"
    assert post(client, link, name="another", password=PASSWORD, again=PASSWORD).status_code == 404


def test_forms_need_their_token_and_uploads_have_a_limit(client, ledger):
    log_in(client)
    count = {"kind": "count", "location": "A", "item": "R12", "quantity": "5", "id": "form 1"}
    assert client.post("/entries", data=count).status_code == 400
    assert "must be a whole number" in post(client, "/entries", **count | {"quantity": "5.5"}).text
    assert (
        "at most 40 MB" in post(client, "/count", photo=(io.BytesIO(bytes(MAX_UPLOAD_BYTES)), "a.jpg")).text
    )
    with ledger.reading() as connection:
        assert entries.find(connection) == []
    assert [post(client, "/entries", **count | {"quantity": n}).status_code for n in "556"] == [302, 302, 409]
    with ledger.reading() as connection:
        assert len(entries.find(connection)) == 1


def test_an_old_photo_keeps_its_date_and_a_draft_changes_nothing(client, ledger):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2024:05:06 07:08:09"
    Image.fromarray(bundle()[0]).save(file := io.BytesIO(), "JPEG", exif=exif)
    log_in(client)
    assert (
        "2024-05-06 07:08"
        in client.get(post(client, "/count", photo=(io.BytesIO(file.getvalue()), "a.jpg")).location).text
    )
    assert (Warehouse(ledger).cases(), Warehouse(ledger).stock()) == ([], {})


def test_accounts_on_the_command_line(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"short\n{PASSWORD}\n"))
    assert "at least 10" in cli("users", "add", "clerk").err
    assert (cli("users", "add", "clerk").status, cli("users", "list").out) == (0, "clerk\n")
    assert (cli("users", "remove", "clerk").status, cli("users", "list").out) == (0, "")


def test_a_cookie_is_worthless_after_logging_out_or_twelve_hours(client, monkeypatch):
    other = client.application.test_client()
    log_in(client), log_in(other)
    cookie = client.get_cookie("steel_inventory").value
    post(client, "/logout")
    client.set_cookie("steel_inventory", cookie)
    assert (client.get("/stock").status_code, other.get("/stock").status_code) == (302, 200)
    later = time.time_ns() + 12 * 3600 * 10**9
    monkeypatch.setattr("time.time_ns", lambda: later)
    assert other.get("/stock").status_code == 302


def test_a_role_is_checked_behind_the_page_and_changes_at_once(client, ledger):
    log_in(client)

    def importing():
        file = io.BytesIO(b"location,item,quantity\nA,R12,1"), "book.csv"
        return post(client, "/stock/import", file=file).status_code

    assert (importing(), client.get("/accounts").status_code) == (302, 403)
    assert post(client, "/accounts/role", name="controller", role="admin").status_code == 403
    accounts.set_role(ledger, OWNER, "controller", Role.VIEWER)
    assert (importing(), client.get("/stock").status_code) == (403, 200)
    assert users.set_password(ledger, "controller", PASSWORD).role is Role.VIEWER


def test_an_admin_cannot_lock_themselves_out(client, ledger):
    accounts.set_role(ledger, OWNER, "controller", Role.ADMIN)
    log_in(client)
    for path in ("/accounts", "/accounts/role", "/accounts/remove"):
        assert "another admin" in post(client, path, name="controller", role="viewer", password=PASSWORD).text
