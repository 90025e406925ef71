"""A station and an arm for tests of the rigs' logic. The models answer from a script."""

import threading
import time
from contextlib import closing

from steel_inventory.domain.bars import Region
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.record_json import to_json
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.perception.quality.gate import GateLimits
from steel_inventory.rigs.arm import Arm, ArmSettings
from steel_inventory.rigs.capture import CaptureSettings
from steel_inventory.rigs.inspector import Inspector
from steel_inventory.rigs.station import Station
from steel_inventory.services.ledger_store import LedgerStore
from support.devices import LitCamera, Strip
from support.hardware import eventually
from support.results import counted, seen


class Models:
    def __init__(self, item="band", bars=None):
        self.item, self.bars, self.frames, self.counted_in = item, bars, [], []

    def classify(self, frame):
        self.frames.append(frame)
        return self.item() if callable(self.item) else seen(self.item)

    def count(self, frame, area):
        self.counted_in.append(area)
        return counted(self.bars)


def station(folder, models, names=("front", "down"), grey=lambda level: 130):
    strip = Strip()
    return Station(
        name="rig",
        cameras={name: LitCamera(strip, grey) for name in names},
        light=strip,
        limits=GateLimits(),
        capture=CaptureSettings(),
        inspector=Inspector(models, models, loads=None),
        store=store(folder),
        counting_areas={"front": CountingArea(region=Region(0, 0, 100, 100))},
    )


def store(folder):
    return LedgerStore(folder / "practice.db", "rig", practice=True)


def stored(folder, name="practice.db"):
    with closing(Ledger(folder / name, create=False)) as ledger, ledger.reading() as connection:
        return [to_json(entries.as_recorded(connection, entry.id)) for entry in entries.find(connection)]


class Slide:
    """An arm's hardware and its AGV's signals."""

    def __init__(self, folder, position=0.0):
        settings = ArmSettings(
            stops_m=(0.3, 0.6, 0.9), speed_m_per_sec=5, settle_sec=0.02, stall_sec=1, fresh_sec=1
        )
        self.position = self.target = position
        self.parked, self.reports, self.stuck, self.commands = True, True, False, []
        self.lied, self._rounds = False, 0
        self.arm = Arm(settings, self._command, folder / "locked")
        self._running = True
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self):
        self._running = False
        self._thread.join()

    def wait_for_signals_on_their_way(self):
        rounds = self._rounds
        eventually(lambda: self._rounds > rounds)

    def _command(self, position, seconds):
        self.commands.append(position)
        self.target = position

    def _run(self):
        while self._running:
            if not self.stuck:
                self.position += max(-0.1, min(0.1, self.target - self.position))
            if self.reports:
                self.arm.on_position(self.position)
            if self.parked is not None:
                self.arm.on_parked(self.parked)
            self.lied |= not self.arm.why_not_stowed() and self.position > 0.01
            self._rounds += 1
            time.sleep(0.005)
