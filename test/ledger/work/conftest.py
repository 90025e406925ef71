import shutil
from contextlib import closing

import pytest

from steel_inventory.ledger.storage.database import Ledger


@pytest.fixture(scope="session")
def _empty_ledger(tmp_path_factory):
    with closing(Ledger(tmp_path_factory.mktemp("empty") / "stock.db")) as empty:
        return empty.file


@pytest.fixture
def sqlite(_empty_ledger, tmp_path):
    """For rules that do not depend on the database."""
    with closing(Ledger(shutil.copy(_empty_ledger, tmp_path))) as opened:
        yield opened
