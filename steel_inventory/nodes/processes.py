"""Starting and stopping nodes without `ros2 launch`, for the demo and the tests. Nothing respawns here."""

import json
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO

from steel_inventory.nodes.shared_memory import remove_abandoned_segments
from steel_inventory.rigs.setup.graph import NodeSpec

_STOP_SEC = 30.0


class NodeProcesses:
    def __init__(self, environment: Mapping[str, str], log: IO[bytes] | None = None) -> None:
        self.running: dict[str, subprocess.Popen[bytes]] = {}
        self._environment, self._log = environment, log
        self._folder = tempfile.TemporaryDirectory()

    def start(self, nodes: Iterable[NodeSpec]) -> None:
        for node in nodes:
            command = [sys.executable, "-m", f"steel_inventory.nodes.{node.executable}"]
            command += [*node.nodes, "--ros-args"]
            if not node.nodes:
                command += ["--remap", f"__node:={node.name}"]
            if node.parameters:
                parameters = Path(self._folder.name) / f"{node.name}.yaml"
                text = json.dumps({"/**": {"ros__parameters": node.parameters}}, ensure_ascii=False)
                parameters.write_text(text, encoding="utf-8")
                command += ["--params-file", str(parameters)]
            self.running[node.name] = subprocess.Popen(
                command, env=self._environment, stdout=self._log, stderr=self._log
            )

    def first_to_exit(self, timeout_sec: float) -> tuple[str, int] | None:
        deadline = time.monotonic() + timeout_sec
        while True:
            for name, process in self.running.items():
                if process.poll() is not None:
                    return name, process.returncode
            if time.monotonic() > deadline:
                return None
            time.sleep(0.05)

    def close(self) -> None:
        for process in self.running.values():
            process.send_signal(signal.SIGINT)
        deadline = time.monotonic() + _STOP_SEC
        for process in self.running.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(0, deadline - time.monotonic()))
            process.kill()
            process.wait()
        remove_abandoned_segments()
        self._folder.cleanup()
