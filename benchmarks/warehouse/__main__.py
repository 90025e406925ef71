"""python -m benchmarks.warehouse FOLDER postgresql://USER@HOST/EMPTY_DATABASE

Run it again to go on from where it was stopped.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")

import json
import multiprocessing
import time
from contextlib import contextmanager
from pathlib import Path

import cyclopts

from benchmarks.warehouse import agv, mix, people, scoring
from benchmarks.warehouse.world import Run, World
from steel_inventory.cli.options import tell
from steel_inventory.domain.visits import PlaceState
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import stock_takes, work

_REPORT_SEC = 60


def main(
    folder: Path, central: str, /, *, locations: int = mix.LOCATIONS, seed: int = mix.REPORTED_SEED
) -> None:
    """Any other seed than the default takes its parts from the shapes of training, and is for tuning."""
    run, ledger = Run(folder.resolve(), central, seed, locations), Ledger(central)
    for number in (1, 2):
        world = World(run, number)
        if number == 1:
            _once(run.folder / "set_up", people.set_up_the_site, ledger, world)
            _once(run.folder / "taught", _teach, world)
        _once(world.folder / "learnt", _learn, run)
        _once(world.folder / "started", people.start_the_stock_take, ledger, world)
        _once(world.folder / "swept", _sweep, ledger, world, number)
        print(scoring.summary(world, json.loads((world.folder / "lines.json").read_text())), flush=True)
        if number == 1:
            _once(world.folder / "signed", _answer_and_sign, ledger, world)


def _once(mark, step, *arguments):
    if not mark.exists():
        with _timed(mark.name):
            step(*arguments)
        mark.touch()


@contextmanager
def _timed(name):
    before = os.times()
    yield
    *processor_sec, wall_sec = (now - then for now, then in zip(os.times(), before, strict=True))
    tell(f"{name}: {wall_sec:.0f} s, and {sum(processor_sec):.0f} s of the processor beside PostgreSQL's")


def _teach(world):
    rig = agv.rig_of(world.run, 1)
    people.teach_the_goods(world, rig, rig.own_classifier.load())


def _learn(run):
    """At one rig. The others fetch what it has learnt."""
    rig = agv.rig_of(run, 1)
    tell(f"{len(agv.catch_up(rig, rig.own_classifier.load()))} sweeps were learnt from people's counts")


def _sweep(ledger, world, stock_take):
    spawning = multiprocessing.get_context("spawn")
    fleet = [
        spawning.Process(target=agv.take_stock, args=(world.run, stock_take, number + 1), daemon=True)
        for number in range(mix.AGVS)
    ]
    for each in fleet:
        each.start()
    while running := [each for each in fleet if each.is_alive()]:
        running[0].join(_REPORT_SEC)
        if any(each.exitcode for each in fleet):
            raise RuntimeError("an AGV has failed")
        if not running[0].is_alive():
            continue
        progress = work.progress(ledger, world.name)
        tell(
            f"{time.strftime('%H:%M')} {world.name}: {len(scoring.looks_in(world))} sweeps, "
            f"{progress.done} locations done, {progress.by_state[PlaceState.FOR_PEOPLE]} of them for people"
        )
    lines = scoring.scored(world, stock_takes.report(ledger, world.name).lines)
    (world.folder / "lines.json").write_text(json.dumps(lines, indent=0))


def _answer_and_sign(ledger, world):
    stood_at = {look["record"]: look["stood_at"] for look in scoring.looks_in(world)}
    people.answer_the_queue(ledger, world, stood_at)
    lines = scoring.scored(world, stock_takes.sign(ledger, people.CONTROLLER, world.name))
    open_lines, wrong = sum(not line["is_final"] for line in lines), sum(line["is_wrong"] for line in lines)
    print(f"Signed after people's answers, with {open_lines} lines open and {wrong} wrong.\n", flush=True)


if __name__ == "__main__":
    cyclopts.run(main)
