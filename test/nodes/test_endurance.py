import subprocess
import sys

from support.ros import ROOT


def test_the_short_form_keeps_every_promise_under_each_fault(postgresql):
    command = [sys.executable, ROOT / "test/endurance.py", "--sweeps", "7", "--agvs", "1", "--passages", "50"]
    run = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stdout + run.stderr
