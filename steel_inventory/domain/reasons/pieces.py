"""Why a count of pieces is an estimate, or is in doubt."""

from enum import unique

from steel_inventory.domain.reasons.base import Cause


@unique
class PieceReason(Cause):
    HIDDEN_IN_HEAP = "pieces hide each other; {seen} can be seen"
    HIDDEN_IN_STACK = "the lower layers cannot be seen, and are taken to be full"
    IRREGULAR_STACK = "the layers do not divide into whole pieces"
    PIECES_UNCLEAR = "some pieces cannot be told apart for certain"
    PIECES_LIE_OTHERWISE = (
        "pieces that lie as none in the references does, so only their size is checked: {pieces}"
    )
    BY_VOLUME_ALONE = "judged by volume alone; teach a sweep of a few pieces lying apart"
    FOREIGN_OBJECTS = "things that are not this item, and are not in the count: {objects}"
    ODD_PIECES = "things that may not be this item: {objects}"
    UNLIKE_REFERENCES = "the load does not look like the references"
    BESIDE_PALLET = "something lies beside the pallet, and is not in the count"
    LOAD_PARTLY_UNSEEN = "a part of the location is out of view or gives no depth"
    PIECE_MAY_BE_IN_SHADOW = "a piece could lie unseen behind the others"
    DECK_MAY_BE_LOAD = "the deck has no gaps, so it may be a flat load"
    PIECES_TOO_SMALL = "pieces of {size_mm:.0f} mm are too small to tell apart, so they are judged by volume"
    NO_PIECE_REFERENCE = "no sweep of this item has been counted yet"
    REFERENCE_LEFT_OUT = "a reference said to hold {pieces} pieces does not seem to, and is left out"
    REFERENCES_IN_DOUBT = "the references do not seem to hold as many pieces as they are said to"
