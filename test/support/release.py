"""The code of release 0.1, from this checkout's own history."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

RELEASE_0_1 = "1543615"
_ROOT = Path(__file__).resolve().parents[2]


class Release:
    def __init__(self, folder):
        command = [
            "git",
            "-C",
            _ROOT,
            "archive",
            RELEASE_0_1,
            "steel_inventory",
            ":!steel_inventory/devices/simulated",
        ]
        archive = subprocess.run(command, capture_output=True)
        if archive.returncode:
            pytest.skip("needs the checkout's git history")
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        self.folder = folder

    def run(self, *arguments):
        """Python with that code; returns what it printed."""
        environment = os.environ | {"PYTHONPATH": str(self.folder)}
        command = [sys.executable, *map(str, arguments)]
        result = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout
