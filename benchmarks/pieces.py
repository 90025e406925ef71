"""Time and memory for counting one sweep: python benchmarks/pieces.py

The sweeps are made by a process of their own, so that the generator's memory is not measured.
"""

import multiprocessing
import resource
import tempfile
import time
from pathlib import Path

from steel_inventory.imaging.separation import load_in
from steel_inventory.imaging.sweep_folder import read_sweep, write_sweep
from steel_inventory.perception.pieces.counter import PieceCounter
from steel_inventory.perception.pieces.reference import make_reference

LOADS = (("layer", "knuckle", 20), ("stack", "carton", 60), ("heap", "knuckle", 100))
WIDTHS = (480, 960)  # a rig halves its full HD pictures


def write_sweeps(folder: Path) -> None:
    from steel_inventory.simulation.loads.camera import simulated_sweep
    from steel_inventory.simulation.loads.piece import make_piece
    from steel_inventory.simulation.loads.scene import make_scene

    for kind, family, count in LOADS:
        piece = make_piece(2_000_000, family, 0.19)
        write_sweep(folder / f"{kind}-like", simulated_sweep(make_scene(0, "apart", piece, 5)))
        scene = make_scene(1, kind, piece, count)
        for width in WIDTHS:
            write_sweep(folder / f"{kind}-{width}", simulated_sweep(scene, width=width))


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(folder: Path) -> None:
    before_mb, counter = peak_mb(), PieceCounter.load()
    print("load   width  CPU seconds: reading  fusing  counting  peak MB over the imports")
    for width in WIDTHS:
        for kind, _, _ in LOADS:
            references = [make_reference(load_in(read_sweep(folder / f"{kind}-like")), 5)]
            start = time.process_time()
            sweep = read_sweep(folder / f"{kind}-{width}")
            read = time.process_time()
            load = load_in(sweep)
            fused = time.process_time()
            counter.count(load, references)
            seconds = f"{read - start:20.2f} {fused - read:7.2f} {time.process_time() - fused:9.2f}"
            print(f"{kind:6} {width:5} {seconds} {peak_mb() - before_mb:8.0f}")
            del sweep


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        generator = multiprocessing.get_context("spawn").Process(target=write_sweeps, args=(Path(scratch),))
        generator.start()
        generator.join()
        measure(Path(scratch))
