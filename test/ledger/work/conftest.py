from contextlib import closing

import pytest

from steel_inventory.ledger.storage.database import Ledger


@pytest.fixture
def sqlite(tmp_path):
    """For rules that do not depend on the database."""
    with closing(Ledger(tmp_path / "stock.db")) as opened:
        yield opened
