"""What a result amounts to."""

from enum import Enum


class Word(str, Enum):
    """An enum that prints, and is stored, as its value."""

    def __str__(self) -> str:
        return str(self.value)


class Status(Word):
    COUNTED = "counted"  # every piece was seen, and nobody needs to check the number
    ESTIMATED = "estimated"  # some pieces are hidden, so the number has a range
    IDENTIFIED = "identified"  # an item, but no number
    EMPTY = "empty"  # the only machine's status whose count is zero
    UNKNOWN = "unknown"  # something outside the catalogue
    REVIEW = "review"  # in doubt: item and count are only a suggestion
    MANUAL_CHECK = "manual_check"  # not seen
    NO_BARS = "no_bars"  # the bar counter saw none, which is not a stock of zero
    ERROR = "error"  # a file or message that could not be read

    DRAFT = "draft"  # a person's photo that is not yet confirmed
    CONFIRMED = "confirmed"  # a person's word
    VOID = "void"  # a person has struck it out


DOUBTS = (Status.REVIEW, Status.UNKNOWN, Status.MANUAL_CHECK)
