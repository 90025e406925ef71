"""Names, quantities and moments as people give them."""

import unicodedata

from steel_inventory.domain.errors import InputError

MAX_NAME = 200
MAX_QUANTITY = 10**9
DAY_NS = 86_400 * 10**9


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def printable(text: str) -> str:
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


def name_of(what: str, text: str, longest: int = MAX_NAME) -> str:
    name = tidy(text)
    if not name:
        raise InputError(f"the {what} is missing")
    if len(name) > longest or not name.isprintable():
        raise InputError(f"the {what} must be at most {longest} printable characters")
    return name


def pieces(quantity: int, at_least: int = 0) -> int:
    if not at_least <= quantity <= MAX_QUANTITY:
        raise InputError(f"the quantity must be from {at_least} to {MAX_QUANTITY}, not {quantity}")
    return quantity


def span_of_typed_ns(at_ns: int) -> int:
    """How long a moment lasts: a minute if it was typed to the minute, a second if to the second."""
    return next((span for span in (60 * 10**9, 10**9) if at_ns % span == 0), 1)
