"""Simulated rigs under seeded abuse. It exits with 1 if a promise was broken.

scripts/run python test/endurance.py --sweeps 200 --passages 1000
"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from sensor_msgs.msg import JointState
from tqdm import tqdm

from steel_inventory.devices.image_messages import stamp_ns
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.database import Ledger, set_setting
from steel_inventory.ledger.storage.forwarding import waiting
from steel_inventory.ledger.storage.schema import record_tables
from steel_inventory.msg import Stowed
from steel_inventory.simulation.shelves import DEMO_SHELVES
from support.fleet import Fleet, simulate
from support.postgresql import PostgreSQL
from support.rigs import domain, memory_mb, start_rig
from support.ros import ROOT

SURE = ("counted", "identified", "empty")
SWEEP_FAULTS = ("kill_rig", "arm_stalled", "frozen_depth", "light_dead", "no_central")
BELT_FAULTS = ("kill_rig", "frozen_depth", "light_dead", "no_central")
ITEMS_A_BATCH = 10
# A restart resets a node's memory, so kills end halfway, and memory is compared near the end.
KILLS_UNTIL, WARM_FROM = 0.5, 0.7
MAX_GROWTH = 1.05


class Run:
    """One rig, its own ledger and a central one."""

    def __init__(self, ros, folder, server, rig_file, seed):
        self.ros, self.rng, self._server = ros, random.Random(seed), server
        self.faults, self.broken, self.memory = Counter(), [], []
        self._central = Ledger(server.empty_database())
        with self._central.writing() as connection:
            set_setting(connection, "practice", True)
        self._local = Ledger(folder / "practice.db")
        settings = (ROOT / "config" / rig_file).read_text()
        self._nodes = start_rig(ros, folder, f"{settings}\ncentral_ledger: {self._central.name}")
        self._rig = next(iter(self._nodes))

    def rounds(self, count, faults):
        """Each fault comes once at the start. After that, a third of the rounds have one."""
        for index in tqdm(range(count), self._rig, mininterval=5):
            fault = self.rng.choice(faults) if self.rng.random() < 1 / 3 else None
            fault = None if index > KILLS_UNTIL * count and fault in ("kill", "kill_rig") else fault
            fault = faults[index] if index < len(faults) else fault
            self.faults[fault or "none"] += 1
            yield index, fault
            if index >= max(WARM_FROM * count, len(faults)):
                self.memory.append(memory_mb(self.ros))

    @contextmanager
    def suffering(self, fault, cameras):
        """Gives the name of the node that it killed, if any."""
        victim = None
        if fault in ("kill", "kill_rig"):
            helpers = sorted(set(self._nodes) - {self._rig, "simulator"})
            victim = self._rig if fault == "kill_rig" else self.rng.choice(helpers)
            self.ros.nodes.running[victim].kill()
            self.ros.nodes.running[victim].wait()
            self.ros.nodes.start([self._nodes[victim]])  # as launch would
        elif fault == "no_central":
            self._server.stop()
        elif fault:
            simulate(
                self.ros, faults=[f"{fault}:{self.rng.choice(cameras)}" if fault == "frozen_depth" else fault]
            )
        yield victim
        if fault == "no_central":
            self._server.start()
        simulate(self.ros)

    def records(self, *conditions):
        with self._local.reading() as connection:
            return entries.find(connection, *conditions)

    def begun(self):
        with self._local.reading() as connection:
            return len(connection.execute(record_tables.started.select()).all())

    def expect(self, holds, promise):
        if not holds:
            self.broken.append(promise)

    def report(self, **figures):
        def is_forwarded():
            with self._local.reading() as connection:
                return not waiting(connection)

        self.ros.wait_for(is_forwarded, "the outbox to empty")
        with self._central.reading() as connection:
            central = [entry.id for entry in entries.find(connection)]
        records = self.records()
        self.expect(central == [entry.id for entry in records], "the central ledger has every record once")
        self.expect("Traceback" not in self.ros.log, "no node crashes by itself")
        memory = [round(float(np.median(part))) for part in np.array_split(self.memory, 3) if len(part)]
        self.expect(not memory or memory[-1] <= MAX_GROWTH * memory[0], "memory stays flat")
        statuses = Counter(entry.status for entry in records)
        return {
            **figures,
            "faults": self.faults,
            "stored": statuses,
            "memory_mb": memory,
            "broken": self.broken,
        }


def sweeps(run, count):
    ros, visited, replies, positions = run.ros, [], {}, []
    ros.probe.create_subscription(
        JointState, "joint_states", lambda j: positions.append((stamp_ns(j), j.position[0])), 100
    )
    beats = ros.collect(Stowed, "sweep/stowed")
    fleet = Fleet(ros)
    for index, fault in run.rounds(count, SWEEP_FAULTS):
        place = run.rng.choice(list(DEMO_SHELVES))
        simulate(ros, location=place)
        goal = fleet.send(place)
        run.expect(goal.accepted, f"an idle rig accepts the goal for {place}")
        visited.append(place)
        starts = ros.log.count("ready for goals")
        time.sleep(run.rng.uniform(0, 2) if fault else 0)
        with run.suffering(fault, ["front", "down_1", "down_4"]) as victim:
            if victim == "sweep":
                ros.wait_for(
                    lambda starts=starts: ros.log.count("ready for goals") > starts, "the restarted rig"
                )
                # Until this process has discovered the new node, its calls would go to the dead one.
                wanted = len(beats) + 10
                ros.wait_for(lambda wanted=wanted: len(beats) > wanted, "its heartbeat")
            else:
                replies[index] = fleet.result(goal).result.inspection.id
        if fault in ("arm_stalled", "kill_rig"):
            deadline = time.monotonic() + 60
            while not fleet.reset():
                assert time.monotonic() < deadline, "the arm cannot be reset"

    records = run.records()
    run.expect([entry.location for entry in records] == visited, "every goal is stored exactly once")
    run.expect(set(replies.values()) <= {entry.id for entry in records}, "every reply is stored")
    for entry in (entry for entry in records if entry.status in SURE):
        truth = DEMO_SHELVES[entry.location]
        is_right = entry.item == truth.item and entry.count in (truth.count, None)
        run.expect(is_right, f"{entry.location} is sure of {entry.count} {entry.item} only if that is so")
    stowed_at = [stamp_ns(beat) for beat in beats if beat.stowed]
    stamps, metres = np.array(positions).T
    # A heartbeat is judged by the last joint state before it.
    farthest = float(metres[np.searchsorted(stamps, stowed_at).clip(1) - 1].max())
    run.expect(farthest <= 0.01, f"the arm is never reported stowed while out, as at {farthest} m")
    return run.report(sweeps=count, stowed_heartbeats=len(stowed_at))


def passages(run, count):
    ros, totals = run.ros, Counter()

    def is_watching():
        return ros.log.rfind("watching the belt") > ros.log.rfind("is not being watched")

    for _, fault in run.rounds(count // ITEMS_A_BATCH, BELT_FAULTS):
        ros.wait_for(is_watching, "the gateway to watch")
        items = run.rng.choices(["insulator", "brace_band", "unknown"], k=ITEMS_A_BATCH)
        started_ns, starts = time.time_ns(), ros.log.count("watching the belt")
        before = {entry.id for entry in run.records()}
        simulate(ros, belt_items=items, belt_gap_sec=0.5, belt_speed=[0.6])
        time.sleep(run.rng.uniform(1, 5))
        with run.suffering(fault, ["top"]) as victim:
            time.sleep(2)
        ros.wait_for(lambda: simulate(ros).belt_is_clear, "the belt to clear")
        if victim in ("gateway", "top"):
            ros.wait_for(
                lambda starts=starts: ros.log.count("watching the belt") > starts, "the restarted node"
            )
        ros.wait_for(lambda: run.begun() == 1, "the last passage")  # the watch itself is always begun

        records = [entry for entry in run.records() if entry.id not in before]
        gaps = [entry for entry in records if any("unseen" in reason.sentence for reason in entry.reasons)]
        seen = [entry for entry in records if entry not in gaps]
        when = f"in the batch at {started_ns} with {fault or 'no fault'}"
        if gaps:
            # What passes a dead or blind gateway cannot be stored. The gap is, and no item may count twice.
            left = iter(items)
            is_right = all(entry.item in left for entry in seen if entry.status in SURE)
        else:
            run.expect(len(seen) == len(items), f"each item is one passage, {when}: {len(seen)} are stored")
            is_right = all(e.item == item for e, item in zip(seen, items, strict=False) if e.status in SURE)
        is_right &= all(entry.direction == "in" for entry in seen if entry.status in SURE)
        run.expect(is_right, f"no wrong passage is sure, {when}")
        kind = "in_batches_with_a_gap" if gaps else "while_watching"
        totals.update({f"items_{kind}": len(items), f"passages_{kind}": len(seen), "gaps": len(gaps)})
    return run.report(**totals)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sweeps", type=int, default=200)
    parser.add_argument("--passages", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="keep the logs and ledgers here")
    args, broken = parser.parse_args(arguments), False
    with tempfile.TemporaryDirectory() as scratch, closing(PostgreSQL()) as server:
        for part, rig_file, count in (
            (sweeps, "sim_agv.yaml", args.sweeps),
            (passages, "sim_gateway.yaml", args.passages),
        ):
            if count:
                (folder := (args.out or Path(scratch)).absolute() / part.__name__).mkdir(parents=True)
                with domain(folder) as ros:
                    report = part(Run(ros, folder, server, rig_file, args.seed), count)
                print(json.dumps(report), flush=True)
                broken |= bool(report["broken"])
    return int(broken)


if __name__ == "__main__":
    sys.exit(main())
