"""AGVs share stock-takes in PostgreSQL, and a third of their sweeps meet a fault."""

import json
import random
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import numpy as np
import psutil
from sqlalchemy import select

from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.database import Ledger, set_setting
from steel_inventory.ledger.storage.forwarding import waiting
from steel_inventory.ledger.storage.schema.record_tables import started
from steel_inventory.ledger.storage.schema.work_tables import visits
from steel_inventory.msg import MissionState
from steel_inventory.services import location_list, stock_takes, work
from steel_inventory.services.demo_mission import book_of, is_true
from steel_inventory.services.demo_report import DEMO, stock_the_books
from steel_inventory.simulation.floor_plan import list_of
from steel_inventory.simulation.shelves import MISSION_SHELVES, shelf_at
from steel_inventory.srv import Simulate
from support.faults import Clock, Disk, Network
from support.missions import MissionAgv
from support.rigs import domain

FAULTS = (
    "killed",
    "frozen_depth",
    "stalled_arm",
    "full_disk",
    "clock_step",
    "lost_network",
    "restarted_database",
)
VICTIMS = ("sweep", "mission")
CLOCK_STEPS_SEC = (-3600, -30, 30, 3600)
NEW_LOCATIONS_A_STOCK_TAKE = 200
WARM_FROM, MAX_GROWTH = 0.25, 1.05
# Percentiles of memory. A rig gives back 100 MB whenever it rests, so a median jumps between the two.
AT_REST, AT_WORK = 10, 90
STUCK_SEC = 300


class Missions:
    def __init__(self, folder, server, sweeps, agvs, seed):
        self.server, self.wanted, self._folder, self._seed = server, sweeps, folder, seed
        self.faults, self.broken, self.is_over = Counter(), [], threading.Event()
        self.choosing, self.restarting = threading.Lock(), threading.Lock()
        self.central = Ledger(server.empty_database())
        self._agv_count, self._tenders, self._takes = agvs, [], []
        self._started = time.monotonic()

    @property
    def sweeps(self):
        return sum(len(tender.agv.sweep_goals) for tender in self._tenders)

    def run(self):
        self._stock_the_warehouse()
        with ExitStack() as stack:
            for number in range(1, self._agv_count + 1):
                # A restart resets a node's memory. So of several AGVs, the first is never killed.
                is_spared = number == 1 and self._agv_count > 1
                self._tenders.append(Tender(self, stack, self._folder, number, is_spared, self._seed))
            with ThreadPoolExecutor(self._agv_count) as pool:
                tending = [pool.submit(tender.tend) for tender in self._tenders]
                try:
                    self._watch(tending)
                finally:
                    self.is_over.set()
            for tender, tended in zip(self._tenders, tending, strict=True):
                self.expect(not tended.exception(), f"{tender.agv.name} lasts: {tended.exception()!r:.300}")
            return self._verdict()

    def stock_take_after(self, name):
        """The first AGV that has nothing left to do starts the next."""
        with self.choosing, self.restarting:
            if name == (self._takes[-1] if self._takes else None):
                first = len(self._takes) * NEW_LOCATIONS_A_STOCK_TAKE
                locations = [*MISSION_SHELVES, *self._generated[first : first + NEW_LOCATIONS_A_STOCK_TAKE]]
                self._takes.append(f"Round {len(self._takes) + 1}")
                stock_takes.start(self.central, DEMO, self._takes[-1], None, None, locations)
            return self._takes[-1]

    def expect(self, holds, promise):
        if not holds:
            self.broken.append(promise)

    def _stock_the_warehouse(self):
        """Every load is new but for the demo's, and the book is wrong about one location in twenty."""
        self._generated = [f"G-{number + 1}" for number in range(self.wanted + NEW_LOCATIONS_A_STOCK_TAKE)]
        names = [*MISSION_SHELVES, *self._generated]
        with self.central.writing() as connection:
            set_setting(connection, "practice", True)
        location_list.import_list(self.central, DEMO, list_of(names))
        work.change_settings(self.central, DEMO, later_s=5, lease_s=30, record_wait_s=60)
        stock_the_books(self.central, book_of(names, {name: ("CTN-20", 20) for name in names[::20]}))

    def _watch(self, tending):
        last_report = time.monotonic()
        while not (self._has_done_enough() or all(each.done() for each in tending)):
            time.sleep(0.5)
            for tender in self._tenders:
                tender.restart_the_hung()
            if time.monotonic() - last_report > 60:
                last_report = time.monotonic()
                with self.restarting:
                    print(json.dumps({"so_far": self._figures()}), file=sys.stderr, flush=True)

    def _has_done_enough(self):
        possible = {fault for tender in self._tenders for fault in tender.possible_faults}
        return (self.sweeps >= self.wanted and possible <= set(self.faults)) or (
            self._folder / "stop"
        ).exists()

    def _figures(self):
        with self.central.reading() as connection:
            records = entries.find(connection)
        sure = [record for record in records if record.status in ("counted", "identified", "empty")]
        estimates = [record for record in records if record.status == "estimated"]
        worlds = [world for tender in self._tenders for world in (*tender.earlier_worlds, tender.world)]
        return {
            "sweeps": self.sweeps,
            "by_agv": [len(tender.agv.sweep_goals) for tender in self._tenders],
            "faults": dict(self.faults),
            "stored_centrally": dict(Counter(record.status for record in records)),
            "not_seen_for": dict(
                Counter(r.reasons[0].cause.code for r in records if r.status == "manual_check")
            ),
            "sure_and_wrong": [_told(record) for record in sure if not _is_right(record)],
            "estimates_that_miss": [_told(record) for record in estimates if not _is_in_range(record)],
            "drives": sum(world.drives for world in worlds),
            "moves_with_arm_out": sum(world.moves_with_arm_out for world in worlds),
            "hung_and_restarted": [name for tender in self._tenders for name in tender.hung],
            "calls_for_a_person": dict(sum((tender.calls for tender in self._tenders), Counter())),
            "resting_mb": {tender.agv.name: tender.memory_by_thirds(AT_REST) for tender in self._tenders},
            "working_mb": {tender.agv.name: tender.memory_by_thirds(AT_WORK) for tender in self._tenders},
            "minutes": round((time.monotonic() - self._started) / 60, 1),
            "processor_minutes": round(_processor_sec() / 60, 1),
        }

    def _verdict(self):
        figures = self._figures()
        with self.central.reading() as connection:
            central = entries.find(connection)
            reported = list(connection.scalars(select(visits.c.record_id).where(visits.c.record_id != "")))
        for tender in self._tenders:
            name, goals = tender.agv.name, len(tender.agv.sweep_goals)
            own, forwarded = (
                tender.record_ids(),
                sorted(record.id for record in central if record.rig == name),
            )
            self.expect(len(own) == goals, f"{name} stores each of its {goals} goals once, not {len(own)}")
            self.expect(forwarded == own, f"the central ledger has every record of {name} once")
            self.expect("Traceback" not in tender.agv.ros.log, f"no node of {name} crashes by itself")
            if tender.is_spared and (memory := tender.memory_by_thirds(AT_REST)):
                self.expect(memory[-1] <= MAX_GROWTH * memory[0], f"the memory of {name} stays flat")
        stored = {record.id for record in central}
        self.expect(
            len(set(reported)) == len(reported) and stored >= set(reported), "each visit has its record"
        )
        self.expect(not figures["sure_and_wrong"], "no record is sure and wrong")
        self.expect(not figures["moves_with_arm_out"], "nothing moves with the arm out")
        final = [
            line
            for take in self._takes
            for line in stock_takes.report(self.central, take).lines
            if line.final
        ]
        wrong = [f"{line.location} {line.item}" for line in final if not is_true(line)]
        self.expect(not wrong, f"no final line is wrong: {wrong}")
        left_out = sorted(set(FAULTS) - set(self.faults))
        return figures | {"final_lines": len(final), "faults_left_out": left_out, "broken": self.broken}


class Tender:
    """Gives one AGV its missions and its faults, and resets or resumes it when it asks for a person."""

    def __init__(self, run, stack, folder, number, is_spared, seed):
        self._run, self.is_spared, self._random = run, is_spared, random.Random(f"{seed} {number}")
        folder /= f"agv_{number}"
        self._disk = stack.enter_context(closing(Disk(folder / "data")))
        self._network = stack.enter_context(closing(Network(run.server.port)))
        self._clock, ros = Clock(folder), stack.enter_context(domain(folder))
        ros.environment |= self._clock.environment
        central = run.central.name.replace(f":{run.server.port}/", f":{self._network.port}/")
        self.agv = MissionAgv(ros, folder, folder / "data", folder.name, f"central_ledger: {central}")
        possible = {"killed": not is_spared, "full_disk": self._disk.can_fill, "clock_step": Clock.can_step}
        self.possible_faults = [fault for fault in FAULTS if possible.get(fault, True)]
        self.calls, self._memory, self._kills, self._goals_met = Counter(), [], number, 0
        self._take, self.world, self.earlier_worlds, self.hung = None, Simulate.Response(), [], []

    def tend(self):
        agv, last_goal_at = self.agv, time.monotonic()
        while not self._run.is_over.is_set():
            assert time.monotonic() - last_goal_at < STUCK_SEC, f"it is stuck at {agv.state}"
            self._help()
            if agv.state.step == "idle":
                self._start_a_mission()
            if len(agv.sweep_goals) > self._goals_met:
                if fault := self._choose_a_fault():
                    time.sleep(self._random.uniform(0, 1))
                    getattr(self, f"_{fault}")()
                    self.world = agv.world()
                self._goals_met, last_goal_at = len(agv.sweep_goals), time.monotonic()
                self._memory.append(agv.memory_mb())
            time.sleep(0.1)
        self._come_to_rest()

    def restart_the_hung(self):
        for name in self.agv.restart_the_hung():
            self.hung.append(name)
            if name == "simulator":  # it counts from 0 again
                self.earlier_worlds.append(self.world)
                self.world = Simulate.Response()

    def record_ids(self):
        with closing(self._own_ledger()) as ledger, ledger.reading() as connection:
            return sorted(record.id for record in entries.find(connection))

    def memory_by_thirds(self, percentile):
        warm = self._memory[int(WARM_FROM * len(self._memory)) :]
        thirds = np.array_split(warm, 3) if len(warm) >= 30 else []
        return [round(float(np.percentile(third, percentile))) for third in thirds]

    def _start_a_mission(self):
        self._take = self._run.stock_take_after(self._take)
        self._run.expect(self.agv.send(stock_take=self._take).accepted, "an idle AGV accepts a mission")
        self.agv.ros.wait_for(lambda: self.agv.state.stock_take == self._take, "the mission to begin")

    def _help(self):
        state = self.agv.state
        service = (
            "mission/resume"
            if state.step == "paused"
            else state.reason_code == "arm_locked" and "sweep/reset"
        )
        if service:
            self.calls[service] += self.agv.call(service).success
            time.sleep(0.5)

    def _choose_a_fault(self):
        """The rarest kind so far, as often as keeps them at a third of the sweeps."""
        run = self._run
        with run.choosing:
            is_behind = 3 * run.faults.total() < run.sweeps
            if self._random.random() > (0.8 if is_behind else 0.15):
                return None
            fault = min(self.possible_faults, key=lambda fault: (run.faults[fault], self._random.random()))
            run.faults[fault] += 1
            return fault

    def _killed(self):
        agv, self._kills = self.agv, self._kills + 1
        victim = VICTIMS[self._kills % len(VICTIMS)]
        if self._random.random() < 0.25:
            self._until(lambda: agv.state.step != "sweeping")
            self._until(lambda: agv.state.step in ("driving", "lifting"), 3)
        agv.kill(victim)
        if victim == "mission":
            agv.state = MissionState()
            agv.ros.wait_for(lambda: agv.state.step, "the restarted mission")

    def _frozen_depth(self):
        self.agv.world("frozen_depth:down")
        self._until_the_sweep_ends()

    def _stalled_arm(self):
        self.agv.world("arm_stalled")
        self._until(lambda: self.agv.state.reason_code == "arm_locked")

    def _full_disk(self):
        with self._disk.full():
            self._until_the_sweep_ends()
            if self._random.random() < 0.25:  # so that the next goal cannot even be noted
                self._until(lambda: self.agv.state.step == "sweeping", 5)
                time.sleep(0.5)

    def _clock_step(self):
        with self._clock.stepped(self._random.choice(CLOCK_STEPS_SEC)):
            time.sleep(2.5)  # libfaketime reads its offset once a second

    def _lost_network(self):
        with self._network.lost():
            self._until_the_sweep_ends(4)
            time.sleep(self._random.uniform(0, 2))

    def _restarted_database(self):
        with self._run.restarting:
            self._run.server.stop()
            self._run.server.start()

    def _until_the_sweep_ends(self, seconds=20):
        self._until(lambda: self.agv.state.step != "sweeping", seconds)

    def _until(self, condition, seconds=20):
        deadline = time.monotonic() + seconds
        while not condition() and time.monotonic() < deadline:
            time.sleep(0.03)

    def _come_to_rest(self):
        def is_forwarded():
            with ledger.reading() as connection:
                return not waiting(connection) and not connection.execute(started.select()).first()

        if self.agv.call("mission/pause").success:
            self.agv.wait_for_step("paused")
        time.sleep(1.5)  # for a record that a full disk kept back
        with closing(self._own_ledger()) as ledger:
            self.agv.ros.wait_for(is_forwarded, "the outbox to empty")
        self.world = self.agv.world()

    def _own_ledger(self):
        return Ledger(self.agv.data_folder / "practice.db", create=False)


def _is_right(record):
    truth = shelf_at(record.location)
    return record.item == truth.item and record.count in (truth.count, None)


def _is_in_range(record):
    truth, quantities = shelf_at(record.location), [each.quantity for each in record.observations]
    low, high = sum(each.low for each in quantities), sum(each.high for each in quantities)
    return record.item == truth.item and low <= truth.count <= high


def _told(record):
    truth = shelf_at(record.location)
    ranges = [f"{each.quantity.low}-{each.quantity.high}" for each in record.observations if each.quantity]
    return f"{record.location}: {' '.join(ranges)} {record.item} for {truth.count} {truth.item}"


def _processor_sec():
    """Of this process and its nodes, dead or alive. PostgreSQL is not among them."""
    seconds = 0.0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])
    return seconds
