"""Scores the counter on whole simulated sweeps, with the pieces taught as a user would teach them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count as counting
from itertools import islice

import numpy as np
from numpy.random import Generator

from steel_inventory.domain.pieces import PieceCount
from steel_inventory.domain.progress import progress
from steel_inventory.domain.status import Status
from steel_inventory.imaging.separation import Load, load_in
from steel_inventory.perception.pieces.counter import PieceCounter
from steel_inventory.perception.pieces.reference import make_reference
from steel_inventory.simulation.loads.arranging import DoesNotFit
from steel_inventory.simulation.loads.camera import simulated_sweep
from steel_inventory.simulation.loads.piece import Piece, make_piece
from steel_inventory.simulation.loads.scene import LoadKind, make_scene
from steel_inventory.simulation.loads.shapes import HELD_OUT_FAMILIES

FIRST_SEED = 1_000_000  # far above those of training
PALLETS_AN_ITEM = 4
_COUNTS: dict[LoadKind, tuple[int, int]] = {"layer": (3, 25), "stack": (3, 100), "heap": (30, 150)}
_TRIES = 12


@dataclass(frozen=True)
class Trial:
    row: str
    family: str
    truth: int
    result: PieceCount
    by_volume: int  # the load's volume over the reference's volume a piece
    foreign: int = 0


@dataclass(frozen=True, eq=False)
class _Pallet:
    load: Load
    pieces: int

    @property
    def volume(self) -> float:
        return float(self.load.heights_m.sum())


def trials(
    counter: PieceCounter,
    pallets: int,
    first_seed: int = FIRST_SEED,
    families: Sequence[str] = HELD_OUT_FAMILIES,
) -> Iterator[Trial]:
    """At least this many pallets of each row, and a quarter as many with a foreign object."""
    items = -(-pallets // PALLETS_AN_ITEM)
    for of_item in progress(islice(_items(counter, first_seed, families), items), "item", total=items):
        yield from of_item


def _items(counter: PieceCounter, first_seed: int, families: Sequence[str]) -> Iterator[list[Trial]]:
    done = 0
    for seed in counting(first_seed):
        try:
            yield _trials_of(counter, seed, families[done % len(families)])
        except DoesNotFit:  # the piece is too large for one of the loads
            continue
        done += 1


def _trials_of(counter: PieceCounter, seed: int, family: str) -> list[Trial]:
    random = np.random.default_rng([seed, 5])
    piece, carton = make_piece(seed, family), make_piece(seed, "carton")
    heaps = [_pallet("heap", piece, random) for _ in range(PALLETS_AN_ITEM)]
    five, two = _pallet("apart", piece, random, 5), _pallet("apart", carton, random, 2)
    intruder = make_piece(seed + FIRST_SEED)

    def trial(row: str, pallet: _Pallet, *taught: _Pallet, foreign: int = 0) -> Trial:
        result = counter.count(pallet.load, [make_reference(each.load, each.pieces) for each in taught])
        by_volume = round(pallet.volume / taught[-1].volume * taught[-1].pieces)
        return Trial(row, "carton" if taught[0] is two else family, pallet.pieces, result, by_volume, foreign)

    return [
        *(trial("layer", _pallet("layer", piece, random), five) for _ in range(PALLETS_AN_ITEM)),
        *(trial("cartons", _pallet("stack", carton, random), two) for _ in range(PALLETS_AN_ITEM)),
        *(trial("heap", heap, five) for heap in heaps),
        *(trial("heap, after one", heap, five, heaps[index - 1]) for index, heap in enumerate(heaps)),
        trial("layer, foreign object", _pallet("layer", piece, random, foreign=intruder), five, foreign=1),
    ]


def _pallet(
    kind: LoadKind, piece: Piece, random: Generator, pieces: int = 0, foreign: Piece | None = None
) -> _Pallet:
    fewest, most = _COUNTS.get(kind, (pieces, pieces))
    for _ in range(_TRIES):
        seed, pieces = int(random.integers(FIRST_SEED, 2**40)), int(random.integers(fewest, most + 1))
        try:
            scene = make_scene(seed, kind, piece, pieces, foreign=foreign)
        except DoesNotFit:
            most = pieces
        else:
            return _Pallet(load_in(simulated_sweep(scene, seed)), pieces)
    raise DoesNotFit(pieces)


def summary(scored: Sequence[Trial]) -> list[dict[str, float | str]]:
    """A line for each row, with shares in percent."""
    rows = dict.fromkeys(trial.row for trial in scored)
    return [{"row": row, **_figures([trial for trial in scored if trial.row == row])} for row in rows]


def _figures(scored: Sequence[Trial]) -> dict[str, float]:
    truth, by_volume = np.array([(trial.truth, trial.by_volume) for trial in scored]).T
    count, low, high = np.array([(each.result.count, each.result.low, each.result.high) for each in scored]).T
    is_counted = np.array([trial.result.status is Status.COUNTED for trial in scored])
    shares = {
        "exact": count == truth,
        "mean_error": np.abs(count - truth) / truth,
        "in_range": (low <= truth) & (truth <= high),
        "range_width": (high - low) / truth,
        "counted": is_counted,
        "review": [trial.result.status is Status.REVIEW for trial in scored],
        "foreign_right": [len(trial.result.foreign) == trial.foreign for trial in scored],
        "volume_exact": by_volume == truth,
        "volume_error": np.abs(by_volume - truth) / truth,
    }
    percent = {name: round(100 * float(np.mean(values)), 1) for name, values in shares.items()}
    return {"pallets": len(scored), **percent, "counted_wrongly": int((is_counted & (count != truth)).sum())}
