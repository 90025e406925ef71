from importlib.util import find_spec
from pathlib import Path

import pytest

if not (find_spec("rclpy") and find_spec("steel_inventory.msg")):

    def pytest_pycollect_makemodule(parent):
        pytest.skip("the node tests need ROS 2 and the built package: run scripts/test")


@pytest.fixture
def ros(tmp_path, monkeypatch):
    """A DDS domain of the test's own, on this computer only."""
    from support.ros import Domain, unused_domain_id

    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    monkeypatch.setenv(
        "FASTRTPS_DEFAULT_PROFILES_FILE", str(Path(__file__).parents[2] / "config/fastdds_localhost.xml")
    )
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path))
    with unused_domain_id() as domain_id:
        domain = Domain(domain_id, tmp_path / "nodes.log")
        yield domain
        domain.close()
    print(domain.log)
    assert "Traceback" not in domain.log
