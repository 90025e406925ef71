import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services.rig_work import RigWork


def test_a_simulated_rig_takes_no_work_from_a_real_ledger(tmp_path):
    Ledger(tmp_path / "ledger.db").close()
    assert RigWork(tmp_path / "ledger.db", "real", practice=False).take_next("").is_all_done
    with pytest.raises(InputError, match="for practice"):
        RigWork(tmp_path / "ledger.db", "simulated", practice=True).take_next("")
