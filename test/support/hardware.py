"""Stand-ins for the hardware behind the drivers: L515s, a PWM chip and a serial light controller."""

import errno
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
        write_whole(self.folder / f"{serial}.json", json.dumps(state | {"since": time.monotonic()}).encode())

    def unplug(self, serial):
        (self.folder / f"{serial}.json").unlink()

    def bus(self):
        """What happened to all cameras, in order, as (serial, event)."""
        log = self.folder / "bus.log"
        return [tuple(line.split(" ", 1)) for line in log.read_text().splitlines()] if log.exists() else []

    def events(self, serial):
        return [event for camera, event in self.bus() if camera == serial and event != "opened"]


def pwm_chip(folder, **state):
    (folder / "pwm0").mkdir(parents=True)
    for name, value in ({"period": 0, "duty_cycle": 0, "enable": 0, "polarity": "normal"} | state).items():
        (folder / "pwm0" / name).write_text(f"{value}\n")
    return folder


class PwmKernel:
    """The kernel's rules for a PWM output's files, which a plain folder lacks."""

    def __init__(self, chip, monkeypatch, polarities=("normal", "inversed")):
        self._output, self._polarities = chip / "pwm0", polarities
        write_text = Path.write_text

        def checked(path, text):
            if path.parent == self._output:
                self._check(path.name, text)
            return write_text(path, text)

        monkeypatch.setattr(Path, "write_text", checked)

    @property
    def share_high(self):
        state = self._state()
        active = int(state["duty_cycle"]) / int(state["period"]) * int(state["enable"])
        return active if state["polarity"] == "normal" else 1 - active

    def _state(self):
        return {path.name: path.read_text().strip() for path in self._output.iterdir()}

    def _check(self, name, text):
        state = self._state() | {name: text}
        if name == "polarity" and state["enable"] == "1":
            raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))
        period, duty_cycle = int(state["period"]), int(state["duty_cycle"])
        if not period or duty_cycle > period or state["polarity"] not in self._polarities:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))


class Gardasoft:
    """An RT controller on a pseudo-terminal. It echoes each command, and keeps its last event for GR."""

    def __init__(self):
        self._master, self._slave = pty.openpty()
        tty.setraw(self._slave)
        self.port = os.ttyname(self._slave)
        self.commands, self.percent, self.max_percent, self.event, self.mute = [], None, 100, None, False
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
                        os.write(self._master, line + f"{reply}\n\r>".encode())

    def _answer(self, command):
        self.commands.append(command)
        if command == "GR":
            event, self.event = self.event, None
            return "Evt{},{};".format(*event) if event else ""
        if not command.startswith("RS"):
            return "Err 2"
        channel, percent = map(int, command[2:].split(","))
        if channel > 2:
            return "Err 1"
        self.percent = min(percent, self.max_percent)
        return "Err 5" if percent > self.max_percent else ""
