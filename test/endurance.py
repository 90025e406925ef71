"""Simulated rigs under seeded abuse. It exits with 1 if a promise was broken.

scripts/run python test/endurance.py --sweeps 2000 --passages 1000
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
from tqdm import tqdm

from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.database import Ledger, set_setting
from steel_inventory.ledger.storage.forwarding import waiting
from steel_inventory.ledger.storage.schema import record_tables
from support.fleet import simulate
from support.mission_endurance import Missions
from support.postgresql import PostgreSQL
from support.rigs import domain, memory_mb, start_rig
from support.ros import ROOT

SURE = ("counted", "identified", "empty")
BELT_FAULTS = ("kill_rig", "frozen_depth:top", "light_dead", "no_central")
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
            fault = None if index > KILLS_UNTIL * count and fault == "kill_rig" else fault
            fault = faults[index] if index < len(faults) else fault
            self.faults[fault or "none"] += 1
            yield index, fault
            if index >= max(WARM_FROM * count, len(faults)):
                self.memory.append(memory_mb(self.ros))

    @contextmanager
    def suffering(self, fault):
        if fault == "kill_rig":
            self.ros.nodes.running[self._rig].kill()
            self.ros.nodes.running[self._rig].wait()
            self.ros.nodes.start([self._nodes[self._rig]])  # as launch would
        elif fault == "no_central":
            self._server.stop()
        elif fault:
            simulate(self.ros, faults=[fault])
        yield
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
        with run.suffering(fault):
            time.sleep(2)
        ros.wait_for(lambda: simulate(ros).belt_is_clear, "the belt to clear")
        if fault == "kill_rig":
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


def sweeps(folder, server, args):
    return Missions(folder, server, args.sweeps, args.agvs, args.seed).run()


def belt(folder, server, args):
    with domain(folder) as ros:
        return passages(Run(ros, folder, server, "sim_gateway.yaml", args.seed), args.passages)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sweeps", type=int, default=2000)
    parser.add_argument("--agvs", type=int, default=3)
    parser.add_argument("--passages", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--out", type=Path, help="keep the logs here; a file sweeps/stop in it ends the sweeps"
    )
    args, broken = parser.parse_args(arguments), False
    with tempfile.TemporaryDirectory() as scratch, closing(PostgreSQL()) as server:
        for part, count in (sweeps, args.sweeps), (belt, args.passages):
            if count:
                (folder := (args.out or Path(scratch)).absolute() / part.__name__).mkdir(parents=True)
                report = part(folder, server, args)
                print(json.dumps(report), flush=True)
                broken |= bool(report["broken"])
    return int(broken)


if __name__ == "__main__":
    sys.exit(main())
