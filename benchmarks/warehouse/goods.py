"""The warehouse's items, and the loads that are made of them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from benchmarks.warehouse import mix
from steel_inventory.domain.classification import BARS
from steel_inventory.simulation.loads.arranging import DoesNotFit
from steel_inventory.simulation.loads.bundles import bundle_scene
from steel_inventory.simulation.loads.piece import Finish, Piece, make_piece
from steel_inventory.simulation.loads.scene import Scene, make_scene
from steel_inventory.simulation.loads.shapes import HELD_OUT_FAMILIES, TRAINING_FAMILIES

_STEEL_GREY, _BROWN_CARD = Finish((0.6, 0.58, 0.56), shine=0.2), Finish((0.42, 0.58, 0.72))
_SCENE_KINDS = {"layer": "layer", "cartons": "stack", "heap": "heap"}
_NARROW_DECK_M, _STACK_HEIGHT_M, _CARTON_GAP_M = (1.18, 0.78), 0.53, 0.016
_COVERED_BY_A_LAYER_M2, _HULLS_IN_A_CRATE_M3, _BUNDLE_SECTION_M2 = 0.6, 0.15, 0.11
_SEEDS_TRIED = 200


@dataclass(frozen=True, eq=False)
class Goods:
    code: str
    kind: str
    piece: Piece | None = None
    section: tuple[str, int] | None = None  # of bars: the shape, and the size in millimetres
    is_taught: bool = True
    is_plain: bool = False

    @property
    def item(self):
        """The classifier's name."""
        return BARS if self.section else self.code.lower()

    @cached_property
    def counts(self):
        fewest, most = mix.PIECES[self.kind]
        return range(fewest, max(fewest, min(most, self._room())) + 1)

    def _room(self):
        if self.section:
            return int(_BUNDLE_SECTION_M2 / (self.section[1] / 1000) ** 2)
        if self.kind == "heap":
            return int(_HULLS_IN_A_CRATE_M3 / self.piece.hull_volume_m3)
        if self.kind == "layer":
            return int(_COVERED_BY_A_LAYER_M2 / np.sort(self.piece.size_m)[1:].prod())
        in_a_layer = (_NARROW_DECK_M // (self.piece.size_m[:2] + _CARTON_GAP_M)).prod()
        return int(in_a_layer * (_STACK_HEIGHT_M // self.piece.size_m[2]))


@dataclass(frozen=True)
class Load:
    """Without goods, a bare pallet."""

    goods: Goods | None
    pieces: int
    seed: int
    lies_apart: bool = False

    @property
    def kind(self):
        return self.goods.kind if self.goods else "empty"

    @property
    def stock(self):
        return {self.goods.code: self.pieces} if self.goods else {}


def range_of_goods(seed, items=mix.ITEMS):
    random = np.random.default_rng([seed, 0])
    families = HELD_OUT_FAMILIES if seed == mix.REPORTED_SEED else TRAINING_FAMILIES
    families = [family for family in families if family != "carton"]
    goods = [Goods(f"{shape.upper()}-{mm}", "bars", section=(shape, mm)) for shape, mm in mix.BAR_SECTIONS]
    for kind, number in items.items():
        plain, untaught, shapes = (random.permutation(number) for _ in range(3))
        for index in range(number):
            is_plain = plain[index] % mix.PLAIN_EVERY[kind] == 0
            finish = (_BROWN_CARD if kind == "cartons" else _STEEL_GREY) if is_plain else None
            family = (
                "carton"
                if kind == "cartons"
                else families[(shapes[index] + len(goods) - index) % len(families)]
            )
            piece = make_piece(seed * 1000 + len(goods), family, finish=finish)
            is_taught = (untaught[index] + 1) % mix.UNTAUGHT_EVERY != 0
            goods.append(Goods(f"{kind.upper()}-{index + 1:02}", kind, piece, None, is_taught, is_plain))
    return goods


def lessons_of(goods, random):
    """What the site lays out at commissioning."""
    apart = Load(goods, 2 if goods.kind == "cartons" else 5, new_seed(random), lies_apart=True)
    as_kept = Load(goods, int(random.choice(goods.counts)), new_seed(random))
    return {"bars": [as_kept], "heap": [apart, as_kept]}.get(goods.kind, [apart])


def new_seed(random):
    return int(random.integers(2**32, 2**48))  # far above those of training


@lru_cache(2)
def scene_of(load) -> Scene:
    goods = load.goods
    if goods is None:
        return make_scene(load.seed, "empty")
    if goods.section:
        return bundle_scene(load.seed, goods.section[0], goods.section[1] / 1000, load.pieces)
    kind = "apart" if load.lies_apart else _SCENE_KINDS[goods.kind]
    for seed in range(load.seed, load.seed + _SEEDS_TRIED):
        try:
            return make_scene(seed, kind, goods.piece, load.pieces)
        except DoesNotFit:
            continue  # on another pallet, or in another pattern
    raise DoesNotFit(load.pieces)
