"""The install script's refusals. A whole installation needs a ROS computer and the network."""

import getpass
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "usage: sudo scripts/install RIG_FILE"),
        (["absent.yaml"], "absent.yaml: no such file"),
        (["config/agv.yaml", "config/gateway.yaml"], "give one rig file"),
        (["config/agv.yaml", "--force"], "unknown option --force"),
        (["config/agv.yaml", "--user", "no-such-user"], "there is no user no-such-user"),
        (["config/agv.yaml"], "ROS 2 Humble or Jazzy was not found"),
    ],
)
def test_it_names_what_is_wrong_and_writes_nothing(tmp_path, arguments, cause):
    options = ["--root", tmp_path, "--user", getpass.getuser(), "--ros", tmp_path / "setup.bash"]
    run = subprocess.run(["scripts/install", *options, *arguments], cwd=ROOT, capture_output=True, text=True)
    assert (run.returncode != 0, cause in run.stderr, list(tmp_path.iterdir())) == (True, True, [])
