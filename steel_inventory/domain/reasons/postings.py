"""Why a final difference is not in the posting file."""

from enum import unique

from steel_inventory.domain.reasons.base import Cause


@unique
class PostingReason(Cause):
    NOT_IN_THE_BOOKS_UNIT = (
        "the book is in {unit}, to which the catalogue cannot convert this; post it by hand"
    )
