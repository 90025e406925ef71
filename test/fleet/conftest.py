from contextlib import closing

import pytest

from steel_inventory.ledger.storage.database import Ledger


@pytest.fixture
def central(tmp_path):
    with closing(Ledger(tmp_path / "central.db")) as ledger:
        yield ledger
