import shutil
import subprocess
import sys

import pytest

from steel_inventory.ledger.storage.database import Ledger
from support.warehouse import Warehouse

SCREENS = {
    "desktop": {"viewport": {"width": 1360, "height": 860}},
    "phone": {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True},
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
            context = browser.new_context(base_url=address, **SCREENS[request.param])
            opened, faults = context.new_page(), []
            opened.on("pageerror", lambda error: faults.append(error))
            opened.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
            opened.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
            opened.goto(link)
            for name, text in (("name", "controller"), ("password", "long enough"), ("again", "long enough")):
                opened.fill(f"[name={name}]", text)
            opened.click("text=Make the account")
            opened.wait_for_url("/")
            yield opened
            context.close()
            assert faults == []
        finally:
            server.kill()
