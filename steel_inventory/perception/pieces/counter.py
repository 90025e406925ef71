"""Counts the pieces of a load, and says how far the number can be trusted."""

import math
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path

import cv2

from steel_inventory.domain.pieces import Arrangement, PieceCount, PieceMarker
from steel_inventory.domain.reasons.base import Reason, has
from steel_inventory.domain.reasons.pieces import PieceReason
from steel_inventory.domain.status import Status
from steel_inventory.imaging.masks import grown, opened
from steel_inventory.imaging.separation import Load
from steel_inventory.perception.model_folder import SHIPPED_MODELS, read_model
from steel_inventory.perception.pieces.card import NETWORK_FILE, PiecesCard
from steel_inventory.perception.pieces.item import Item
from steel_inventory.perception.pieces.measuring import share_that_fits
from steel_inventory.perception.pieces.methods import tally_of
from steel_inventory.perception.pieces.reference import PieceReference, Relief
from steel_inventory.perception.pieces.tally import Spot, Tally
from steel_inventory.perception.pieces.teaching import learn
from steel_inventory.perception.runtime import Network, RuntimeSettings

_ITEMS_KEPT = 400  # of about 50 KB each. Learning one anew takes as long as counting all its references.
_NEEDS_A_PERSON = (
    PieceReason.IRREGULAR_STACK,
    PieceReason.ODD_PIECES,
    PieceReason.UNLIKE_REFERENCES,
    PieceReason.BESIDE_PALLET,
    PieceReason.LOAD_PARTLY_UNSEEN,
    PieceReason.REFERENCES_IN_DOUBT,
)


class PieceCounter:
    def __init__(self, card: PiecesCard, network: Network) -> None:
        self._card, self._network = card, network
        self._items: OrderedDict[tuple[bytes, ...], Item] = OrderedDict()

    @classmethod
    def load(cls, folder: Path | None = None, runtime: RuntimeSettings | None = None) -> "PieceCounter":
        card, files = read_model(folder or SHIPPED_MODELS / "pieces", PiecesCard)
        return cls(card, Network(files[NETWORK_FILE], runtime or RuntimeSettings()))

    @property
    def model_hash(self) -> str:
        return self._card.model_hash

    def doubted(self, references: Sequence[PieceReference]) -> tuple[int, ...]:
        """The indexes of those of one item's references that do not seem to hold what they are said to."""
        return self._item(references).doubted if references else ()

    def count(self, load: Load, references: Sequence[PieceReference]) -> PieceCount:
        """`references` are all of one item, the oldest first."""
        if load.is_surely_empty:
            return PieceCount(Status.EMPTY, 0, 0, 0, model_hash=self.model_hash)
        if not references:
            reasons = (PieceReason.NO_PIECE_REFERENCE(),)
            return PieceCount(Status.REVIEW, None, None, None, reasons, model_hash=self.model_hash)
        item = self._item(references)
        tally = Tally(None, 0, 0, 0)
        if load.mask.any():
            tally = tally_of(Relief.of(load), item, self._network, self._card.spreads)
        unseen_reasons, unseen_pieces = _unseen(load, item, tally)
        doubts = [*tally.reasons, *unseen_reasons, *_other_doubts(load, item, tally)]
        status = Status.ESTIMATED if doubts else Status.COUNTED
        if has(doubts, *_NEEDS_A_PERSON) or tally.count == 0:
            status = Status.REVIEW

        notes = [PieceReason.FOREIGN_OBJECTS(objects=len(tally.foreign))] if tally.foreign else []
        if not item.is_in_doubt:
            notes += [
                PieceReason.REFERENCE_LEFT_OUT(pieces=references[index].pieces) for index in item.doubted
            ]
        return PieceCount(
            status,
            tally.count,
            tally.low,
            tally.high + unseen_pieces,
            (*doubts, *notes),
            tuple(_marker(spot, load) for spot in tally.pieces),
            tuple(_marker(spot, load) for spot in tally.foreign),
            tally.arrangement,
            self.model_hash,
        )

    def fit(self, load: Load, references: Sequence[PieceReference]) -> float | None:
        """From 0 to 1: how much of the load is pieces of this item's measures, if that can be told."""
        if not references or load.crate is not None or not load.mask.any():
            return None
        item = self._item(references)
        return None if item.is_in_doubt else share_that_fits(Relief.of(load), item)

    def _item(self, references: Sequence[PieceReference]) -> Item:
        key = tuple(each.digest for each in references)
        item = self._items.pop(key, None) or learn(references, self._network, self._card.spreads)
        self._items[key] = item
        if len(self._items) > _ITEMS_KEPT:
            self._items.popitem(last=False)
        return item


def _unseen(load: Load, item: Item, tally: Tally) -> tuple[list[Reason], int]:
    """Whether pieces could lie where no view has depth, and about how many."""
    surface = load.surface
    piece_cells = item.volume_m3 ** (1 / 3) / surface.grid.cell_m
    narrowest = min((each.outline.width for each in item.specimens), default=piece_cells)
    is_blind = load.unseen & (surface.no_return | surface.out_of_view)
    if surface.views == 1 and load.pallet is None:  # a belt goes on beyond the picture
        is_touched = (grown(load.mask, 2) & surface.out_of_view).any()
        is_blind &= surface.no_return | is_touched
    # A stack's rows are known to end in whole cartons.
    harmless = 0.6 * narrowest if tally.arrangement is Arrangement.STACK else min(0.3 * narrowest, 5)
    blind = opened(is_blind, harmless)
    if load.is_cut_off or blind.any():
        return [PieceReason.LOAD_PARTLY_UNSEEN()], math.ceil(blind.sum() / piece_cells**2)
    shadows = opened(load.unseen & ~surface.out_of_view, narrowest, cv2.MORPH_ELLIPSE)
    if tally.arrangement is Arrangement.LAYER and shadows.any():
        return [PieceReason.PIECE_MAY_BE_IN_SHADOW()], 1
    return [], 0


def _other_doubts(load: Load, item: Item, tally: Tally) -> list[Reason]:
    doubts = [PieceReason.REFERENCES_IN_DOUBT()] if item.is_in_doubt else []
    if load.strays.any():
        doubts.append(PieceReason.BESIDE_PALLET())
    if tally.count == 0 and load.mask.any():
        doubts.append(PieceReason.UNLIKE_REFERENCES())
    elif tally.count == 0 and not (load.unseen.any() or load.strays.any()):
        doubts.append(PieceReason.DECK_MAY_BE_LOAD())
    return doubts


def _marker(spot: Spot, load: Load) -> PieceMarker:
    grid, reach = load.surface.grid, max(1, int(spot.radius / 2))
    row, column = (
        min(max(round(spot.row), 0), grid.rows - 1),
        min(max(round(spot.column), 0), grid.columns - 1),
    )
    z_m = load.surface.z_m[
        max(0, row - reach) : row + reach + 1, max(0, column - reach) : column + reach + 1
    ].max()
    x_m, y_m = grid.to_metres(spot.column, spot.row)
    return PieceMarker(*(round(float(each), 4) for each in (x_m, y_m, z_m, spot.radius * grid.cell_m)))
