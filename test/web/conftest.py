import shutil
import subprocess
import sys
import threading

import pytest
from werkzeug.serving import make_server

from steel_inventory.domain.roles import Role
from steel_inventory.ledger.accounts import users
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.web.app import create_app
from support.browsing import NO_CLICKS_UNTIL_READY, PASSWORD, log_in, ready, small_targets
from support.warehouse import Warehouse

SCREENS = {
    "desktop": {"viewport": {"width": 1360, "height": 860}},
    "phone": {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True},
}


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs a browser: sudo apt install chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def site(tmp_path):
    return Warehouse(Ledger(tmp_path / "stock.db"))


def watched_page(browser, address, screen, faults):
    opened = browser.new_context(base_url=address, **SCREENS[screen]).new_page()
    opened.add_init_script(NO_CLICKS_UNTIL_READY)
    opened.on("pageerror", lambda error: faults.append(error))
    opened.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    opened.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
    opened.on("response", lambda answer: answer.status >= 500 and faults.append(answer.url))
    return opened


@pytest.fixture
def person(browser, site, counter):
    """Logs someone in, in a browser of their own, to a server in this process."""
    server = make_server("127.0.0.1", 0, create_app(site.ledger, counter), threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.05,)).start()
    pages, faults = [], []

    def person(name, role, screen="desktop"):
        users.set_password(site.ledger, name, PASSWORD, Role(role))
        pages.append(watched_page(browser, f"http://127.0.0.1:{server.port}", screen, faults))
        pages[-1].goto("/login")
        log_in(pages[-1], name)
        return pages[-1]

    yield person
    for opened in pages:
        opened.context.close()
    server.shutdown()
    assert faults == []


@pytest.fixture
def look_at(tmp_path):
    """Checks a screen's layout, and leaves a picture of it in the test's folder."""

    def look_at(page, name):
        ready(page)
        page.screenshot(path=tmp_path / f"{name}.png", full_page=True)
        width = page.viewport_size["width"]
        scrolls = "[document.documentElement, ...document.querySelectorAll('.table')]"
        assert page.evaluate(f"Math.max(...{scrolls}.map((each) => each.scrollWidth))") <= width
        assert width > 500 or small_targets(page) == []

    return look_at


@pytest.fixture(params=SCREENS)
def page(request, browser, site):
    """Logged in to a real `serve`, through its link for the first account."""
    command = [
        sys.executable,
        "-m",
        "steel_inventory.cli.main",
        "serve",
        "--port",
        "0",
        "--ledger",
        site.ledger.name,
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address, link = (server.stderr.readline().split()[-1] for _ in range(2))
            assert address.startswith("http://127.0.0.1:")
            opened = watched_page(browser, address, request.param, faults := [])
            opened.goto(link)
            for name, text in (("name", "controller"), ("password", "long enough"), ("again", "long enough")):
                opened.fill(f"[name={name}]", text)
            opened.click("text=Make the account")
            opened.wait_for_url("/")
            yield opened
            opened.context.close()
            assert faults == []
        finally:
            server.kill()
