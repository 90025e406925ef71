"""What every row of the speed table is given, and what it gives back."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
RELEASE = "1543615"


@dataclass(frozen=True)
class Row:
    work: str
    measured: str  # with its yardstick's figure, or the release's, from the same run
    target: str = ""
    is_met: bool | None = None  # None without a target


class Missing(Exception):
    """A row cannot be measured on this computer. The message says what it lacks."""


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder  # empty, and removed after the subject's last row

    @property
    def data(self) -> Path:
        folder = ROOT.parent / "shared/data"
        if not folder.is_dir():
            raise Missing(f"it needs the real photos in {folder}")
        return folder

    @cached_property
    def release(self) -> Path:
        """A checkout of the released commit, compiled as an installed package is."""
        archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASE], capture_output=True)
        if archive.returncode:
            raise Missing(f"it needs commit {RELEASE} in the checkout's git history")
        folder = self.folder / "release"
        folder.mkdir()
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        subprocess.run([sys.executable, "-m", "compileall", "-q", folder / "steel_inventory"], check=True)
        return folder

    def python(self, *arguments: object, checkout: Path = ROOT) -> str:
        """Run Python on this checkout's package, or on `self.release`. It returns what was printed."""
        command = [sys.executable, *map(str, arguments)]
        path = os.pathsep.join([str(checkout), os.environ.get("PYTHONPATH", "")])
        return subprocess.check_output(
            command, cwd=checkout, env=os.environ | {"PYTHONPATH": path}, text=True
        )


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def medians_in_turn(turns: int, *jobs: Callable[[], float]) -> list[float]:
    """Each job returns its own time. Taking turns, they share whatever else the computer is doing."""
    return list(np.median([[job() for job in jobs] for _ in range(turns)], axis=0))
