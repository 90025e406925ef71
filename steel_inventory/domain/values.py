"""Names, quantities and moments as people give them."""

import time
import unicodedata
from datetime import date, datetime, timedelta

from steel_inventory.domain.errors import InputError

MAX_NAME = 200
MAX_QUANTITY = 10**9
DAY_NS = 86_400 * 10**9
_CLOCKS_DIFFER_NS = 120 * 10**9


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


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


def moment(text: str, end_of_day: bool = False) -> int:
    """ISO 8601, in local time unless it says otherwise. A bare date is that day's start, or its end."""
    try:
        if len(text) == len("2027-01-31"):
            day = datetime.combine(date.fromisoformat(text), datetime.min.time())
            parsed = day + timedelta(days=end_of_day)
        else:
            parsed = datetime.fromisoformat(text.replace("Z", "+00:00"))
        if not 1971 <= parsed.year <= 2200:
            raise ValueError
    except (ValueError, OverflowError):
        raise InputError(f"'{text}' is not a time like 2027-01-31 or '2027-01-31 17:00'") from None
    return round(parsed.timestamp() * 10**6) * 1000


def past_moment(text: str | None) -> int:
    """By default, now."""
    at_ns = moment(text) if text else time.time_ns()
    if at_ns > time.time_ns() + _CLOCKS_DIFFER_NS:
        raise InputError(f"{text} lies in the future")
    return min(at_ns, time.time_ns())


def shown(at_ns: int) -> str:
    return datetime.fromtimestamp(at_ns / 1e9).astimezone().isoformat(" ", "seconds")


def span_of_typed_ns(at_ns: int) -> int:
    """How long a moment lasts: a minute if it was typed to the minute, a second if to the second."""
    return next((span for span in (60 * 10**9, 10**9) if at_ns % span == 0), 1)
