"""The example client plays the ERP against a real `serve`."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from steel_inventory.domain.roles import OWNER, Role
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import accounts, books, stock

CLIENT = Path(__file__).parents[2] / "examples" / "erp_client.py"


@contextmanager
def running(*arguments, **options):
    with subprocess.Popen([sys.executable, *arguments], text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def test_after_the_postings_the_erps_new_book_agrees_with_the_counts(cli, tmp_path):
    ledger = Ledger(tmp_path / "stock.db")
    where = "--ledger", ledger.name
    environment = os.environ | {
        "STEEL_INVENTORY_TOKEN": accounts.add_token(ledger, OWNER, "erp", Role.CONTROLLER)
    }
    counted = {("A-01", "R12"): 77, ("A-02", "R12"): 50, ("A-02", "0042"): 3, ("B-01", "0042"): 34}

    with running(
        "-m", "steel_inventory.cli.main", "serve", "--port", "0", *where, stderr=subprocess.PIPE
    ) as server:
        address = server.stderr.readline().split()[-1]
        assert address.startswith("http://127.0.0.1:")
        with running(CLIENT, address, stdout=subprocess.PIPE, env=environment) as erp:
            name = erp.stdout.readline().strip().removeprefix("Count and sign ")
            assert stock.expected_now(ledger, "A-01") == {"R12": 80}
            for (location, item), pieces in counted.items():
                assert cli("stock", "count", location, item, pieces, *where).status == 0
            assert cli("stock", "sign", name, *where).status == 0
            said = erp.communicate(timeout=60)[0]

    assert (erp.returncode, sorted(said.splitlines())) == (
        0,
        [
            "Posted +0.5 KAR of 0042 at A-02",
            "Posted -0.333 KAR of 0042 at B-01",
            "Posted -15.99 KG of R12 at A-01",
        ],
    )
    assert [each.state for each in books.every_book(ledger)] == ["in_force", "earlier"]
    holdings = stock.stock_at(ledger, time.time_ns()).holdings
    assert {(row.location, row.item): (row.book, row.quantity) for row in holdings} == {
        line: (pieces, pieces) for line, pieces in counted.items()
    }
