import gc
import json
import os
import shutil
import sys
import threading
import time
from contextlib import closing
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import pytest
from hypothesis import settings

from steel_inventory.cli.main import main
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.perception.bars.counter import BarCounter
from support.hardware import FAKE_SDK, Gardasoft, L515s
from support.postgresql import PostgreSQL
from support.release import Release
from support.simulated import SIM_AGV

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=["too_slow"]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("the real photos in ../shared/data are absent")
    return DATA


@pytest.fixture(scope="session", autouse=True)
def no_site_data(tmp_path_factory):
    """No test sees the developer's own taught items or stock."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("unused_site")))
        patch.delenv("STEEL_INVENTORY_LEDGER", raising=False)
        yield


@pytest.fixture(autouse=True)
def site_data(no_site_data, tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("site")
    monkeypatch.setenv("XDG_DATA_HOME", str(folder))
    return folder / "steel_inventory"


@pytest.fixture(scope="module", autouse=True)
def short_garbage_collections():
    """Going through all that earlier files have loaded would stall the threads that play hardware."""
    gc.collect()
    gc.freeze()


def pytest_sessionfinish():
    gc.unfreeze()  # or extension modules report leaks at the exit


@pytest.fixture
def clock_without_stalls(monkeypatch):
    """For hardware that a thread of the test plays. When a busy computer stops both, little time passes."""
    true_monotonic, longest_step_sec, lock = time.monotonic, 0.05, threading.RLock()
    now = asked = true_monotonic()

    def monotonic():
        nonlocal now, asked
        with lock:
            before, asked = asked, true_monotonic()
            now += min(asked - before, longest_step_sec)
            return now

    monkeypatch.setattr(time, "monotonic", monotonic)


@pytest.fixture(scope="session")
def counter():
    return BarCounter.load()


@pytest.fixture(scope="session")
def postgresql():
    if not PostgreSQL.is_installed():
        pytest.skip("needs a PostgreSQL server: sudo apt install postgresql")
    with closing(PostgreSQL()) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def ledger(request, tmp_path):
    on_sqlite = request.param == "sqlite"
    place = tmp_path / "stock.db" if on_sqlite else request.getfixturevalue("postgresql").empty_database()
    with closing(Ledger(place)) as opened:
        yield opened


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    return Release(tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="session")
def _taught(tmp_path_factory):
    pytest.importorskip("mujoco", reason="generated loads need the simulation extra")
    from steel_inventory.rigs.setup.file import read_rig
    from steel_inventory.services.simulated_lessons import teach_simulated_items

    folder = tmp_path_factory.mktemp("taught")
    teach_simulated_items(read_rig(SIM_AGV).model_copy(update={"data_folder": folder}))
    return folder


@pytest.fixture
def taught_folder(_taught, tmp_path):
    """A data folder in which the simulated AGV has already been taught its items."""
    return shutil.copytree(_taught, tmp_path / "data")


class CommandResult:
    def __init__(self, status, out, err):
        self.status, self.out, self.err = status, out, err

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return CommandResult(status, *capsys.readouterr())

    return run


@pytest.fixture
def l515s(tmp_path, monkeypatch):
    """Fake cameras behind a fake SDK, for this process and for those that it starts."""
    cameras = L515s(tmp_path / "l515s")
    monkeypatch.setenv("FAKE_L515S", str(cameras.folder))
    monkeypatch.setenv("PYTHONPATH", str(FAKE_SDK), prepend=os.pathsep)
    specification = spec_from_file_location("pyrealsense2", FAKE_SDK / "pyrealsense2.py")
    cameras.sdk = module_from_spec(specification)
    specification.loader.exec_module(cameras.sdk)
    monkeypatch.setitem(sys.modules, "pyrealsense2", cameras.sdk)
    return cameras


@pytest.fixture
def gardasoft():
    with closing(Gardasoft()) as controller:
        yield controller
