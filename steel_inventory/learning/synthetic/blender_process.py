"""Finds Blender and talks to it as a child process."""

import contextlib
import importlib.util
import json
import os
import shutil
import subprocess
import sys
from collections import deque
from pathlib import Path
from typing import Any

from steel_inventory.domain.errors import InputError
from steel_inventory.learning.synthetic.protocol import REPLY_MARK

ENVIRONMENT_VARIABLE = "STEEL_INVENTORY_BLENDER"
START_SCRIPT = Path(__file__).parent / "in_blender" / "start.py"
HOW_TO_INSTALL = (
    'install Blender 4.5, or run pip install "bpy==4.5.*" in a Python 3.11 environment of its own, '
    f"and name that blender or python with --blender or {ENVIRONMENT_VARIABLE}"
)


def find_blender(named: str | None = None) -> list[str]:
    """The command that starts the worker."""
    named = named or os.environ.get(ENVIRONMENT_VARIABLE)
    if named:
        program = shutil.which(os.path.expanduser(named))
        if program is None:
            raise InputError(f"{named} is not a program that can be run: {HOW_TO_INSTALL}")
    else:
        program = sys.executable if importlib.util.find_spec("bpy") else shutil.which("blender")
        if program is None:
            raise InputError(f"Blender was not found: {HOW_TO_INSTALL}")
    if any(name.lower().startswith("python") for name in (Path(program).name, Path(program).resolve().name)):
        return [program, str(START_SCRIPT)]
    options = ["--background", "--factory-startup", "--python-exit-code", "1", "--python"]
    return [program, *options, str(START_SCRIPT)]


class BlenderProcess:
    """Close it when done. If this process is killed, Blender ends after the scene in hand."""

    def __init__(self, command: list[str]) -> None:
        self._program = command[0]
        self._last_lines: deque[str] = deque(maxlen=2)
        environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
        if self._program != sys.executable:
            # A sourced ROS installation would put another Python's packages ahead of Blender's.
            environment.pop("PYTHONPATH", None)
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=environment,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise InputError(f"{self._program} did not start ({error.strerror}): {HOW_TO_INSTALL}") from error

    def call(self, method: str, /, **arguments: object) -> dict[str, Any]:
        """Runs a method of `in_blender.worker.Worker`."""
        assert self._process.stdin and self._process.stdout
        # If Blender has gone, what it printed says more than the broken pipe does.
        with contextlib.suppress(BrokenPipeError):
            print(json.dumps({"call": method, **arguments}), file=self._process.stdin, flush=True)
        for line in self._process.stdout:
            if line.startswith(REPLY_MARK):
                reply: dict[str, Any] = json.loads(line[len(REPLY_MARK) :])
                if "error" in reply:
                    raise InputError(reply["error"])
                return reply
            if line.strip():
                self._last_lines.append(line.strip())
        cure = HOW_TO_INSTALL if method == "set_up" else "finished scenes are kept, so run the command again"
        said = " / ".join(self._last_lines) or "no message"
        raise InputError(f"{self._program} stopped with status {self._process.wait()} ({said}): {cure}")

    def close(self) -> None:
        # It holds nothing that needs saving, and may be in the middle of a long render.
        self._process.kill()
        with contextlib.suppress(BrokenPipeError), self._process:
            pass
