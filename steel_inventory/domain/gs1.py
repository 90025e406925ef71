"""What a label says in GS1's terms. Quantities and weights are left unread: a label never changes a count."""

from contextlib import suppress
from functools import lru_cache

_SSCC, _GTIN, _GTIN_OF_CONTENTS, _SERIAL = "00", "01", "02", "21"


def gtin_in(text: str) -> str | None:
    """The trade item's number in 14 digits, from an EAN, UPC or ITF-14 code or from GS1 data."""
    fields = _fields(text)
    return fields.get(_GTIN) or fields.get(_GTIN_OF_CONTENTS)


def serial_in(text: str) -> str | None:
    """What no other load has: its SSCC, or its item's number with a serial number."""
    fields = _fields(text)
    if _SSCC in fields:
        return f"({_SSCC}){fields[_SSCC]}"
    if _GTIN in fields and _SERIAL in fields:
        return f"({_GTIN}){fields[_GTIN]}({_SERIAL}){fields[_SERIAL]}"
    return None


@lru_cache(maxsize=4096)
def _fields(text: str) -> dict[str, str]:
    """By application identifier. Text that is not valid GS1 has none."""
    if not (text.startswith("(") or (text.isascii() and text.isdigit())):
        return {}
    # Its tables are slow to load, and most commands meet no such label.
    from biip import ParseError
    from biip.gs1_messages import GS1Message
    from biip.gtin import Gtin
    from biip.sscc import Sscc

    with suppress(ParseError):
        if text.startswith("("):
            elements = GS1Message.parse_hri(text).element_strings
            return {each.ai.ai: each.value for each in elements if not (each.gtin_error or each.sscc_error)}
        # Some printers leave out the mark that makes a Code 128 a GS1 one.
        if len(text) == 20 and text.startswith(_SSCC):
            return {_SSCC: Sscc.parse(text.removeprefix(_SSCC)).value}
        return {_GTIN: Gtin.parse(text).as_gtin_14()}
    return {}
