"""Stand-ins for the hardware behind the drivers: L515s, a PWM chip and a serial light controller."""

import json
import os
import pty
import select
import threading
import time
import tty
from pathlib import Path

import pytest

from steel_inventory.domain.files import write_whole

FAKE_SDK = Path(__file__).parent / "fake_sdk"


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            pytest.fail("the condition never held")
        time.sleep(0.02)
    return value


class L515s:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def plug(self, serial, **state):
        write_whole(self.folder / f"{serial}.json", json.dumps(state).encode())

    def unplug(self, serial):
        (self.folder / f"{serial}.json").unlink()

    def events(self, serial):
        log = self.folder / f"{serial}.log"
        return log.read_text().splitlines() if log.exists() else []


def pwm_chip(folder, period=0, duty_cycle=0):
    (folder / "pwm0").mkdir(parents=True)
    for name, value in {"period": period, "duty_cycle": duty_cycle, "enable": 0}.items():
        (folder / "pwm0" / name).write_text(f"{value}\n")
    return folder


class Gardasoft:
    """An RT controller on a pseudo-terminal."""

    def __init__(self):
        self._master, self._slave = pty.openpty()
        tty.setraw(self._slave)
        self.port = os.ttyname(self._slave)
        self.commands, self.percent, self.max_percent, self.error, self.mute = [], None, 100, 0, False
        self._closed = False
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self):
        self._closed = True
        self._thread.join()
        os.close(self._master)
        os.close(self._slave)

    def _serve(self):
        pending = b""
        while not self._closed:
            if select.select([self._master], [], [], 0.05)[0]:
                *lines, pending = (pending + os.read(self._master, 100)).split(b"\r")
                for line in lines:
                    reply = self._answer(line.decode())
                    if not self.mute:
                        os.write(self._master, f"{reply}\n\r>".encode())

    def _answer(self, command):
        self.commands.append(command)
        if command == "GR":
            error, self.error = self.error, 0
            return f"Err {error}" if error else ""
        if not command.startswith("RS"):
            return "Err 2"
        channel, percent = map(int, command[2:].split(","))
        if channel > 2:
            return "Err 1"
        self.percent = min(percent, self.max_percent)
        return "Err 5" if percent > self.max_percent else ""
