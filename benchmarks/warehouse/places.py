"""The truth about each location in one stock-take, its line in the book, and its faults."""

from dataclasses import dataclass, replace

import numpy as np

from benchmarks.warehouse import mix
from benchmarks.warehouse.goods import Load, new_seed

_BAYS_AN_AISLE, _BAY_M, _AISLE_M = 50, 1.2, 4.0
_MOST_MOVED = 3


@dataclass(frozen=True)
class Place:
    name: str
    x_m: float
    y_m: float
    next_door: str
    load: Load
    booked: dict[str, int]
    wrong_book: str | None
    light: str | None
    has_label: bool
    blocked: str | None
    movement: str | None
    moved: int  # pieces that the movement brings, or takes if it is negative
    seed: int

    @property
    def load_after_movement(self):
        return replace(self.load, pieces=self.load.pieces + self.moved)

    def is_misparked(self, visit):
        return np.random.default_rng([self.seed, visit]).random() < mix.MISPARKED


def places_of(seed, stock_take, locations, goods):
    """A short run has the first locations of the long one."""
    by_kind = {kind: [each for each in goods if each.kind == kind] for kind in mix.SHARES}
    places = (
        _place(index, locations, np.random.default_rng([seed, stock_take, index]), by_kind)
        for index in range(locations)
    )
    return {place.name: place for place in places}


def _name(index):
    aisle, bay = divmod(index, _BAYS_AN_AISLE)
    return f"A{aisle + 1:02}-{bay + 1:02}"


def _drawn(shares, random):
    """One of the names, or None for the rest."""
    edges = np.cumsum(list(shares.values()))
    return [*shares, None][int(np.searchsorted(edges, random.random()))]


def _place(index, locations, random, by_kind):
    kind = _drawn(mix.SHARES, random)
    goods = random.choice(by_kind[kind]) if by_kind[kind] else None
    load = Load(goods, int(random.choice(goods.counts)) if goods else 0, new_seed(random))
    wrong_book, movement = _drawn(mix.WRONG_BOOKS, random), _drawn(mix.MOVEMENTS, random)
    booked, moved = _booked(load, wrong_book, random, by_kind), 0
    if movement and goods and goods.code in booked:
        pieces = min(int(random.integers(1, _MOST_MOVED + 1)), load.pieces - 1, booked[goods.code])
        moved = pieces if load.pieces + pieces in goods.counts and random.random() < 0.5 else -pieces
    aisle, bay = divmod(index, _BAYS_AN_AISLE)
    return Place(
        name=_name(index),
        x_m=bay * _BAY_M,
        y_m=aisle * _AISLE_M,
        next_door=_name(index - 1 if bay else min(index + 1, locations - 1)),
        load=load,
        booked=booked,
        wrong_book=wrong_book,
        light=_drawn(mix.LIGHT, random),
        has_label=random.random() >= mix.LABEL_MISSING,
        blocked=_drawn(mix.BLOCKED, random),
        movement=movement if moved else None,
        moved=moved,
        seed=new_seed(random),
    )


def _booked(load, wrong_book, random, by_kind):
    if wrong_book is None:
        return load.stock
    if load.goods is None:
        missing = random.choice([each for same in by_kind.values() for each in same])
        return {missing.code: int(random.choice(missing.counts))}
    if wrong_book == "wrong_item":  # the hardest case: the number is right
        other = random.choice([each for each in by_kind[load.kind] if each is not load.goods])
        return {other.code: load.pieces}
    off = 1 if wrong_book == "by_one" else max(2, round(load.pieces * random.uniform(*mix.MANY)))
    return {load.goods.code: load.pieces + off * int(random.choice((-1, 1)))}
