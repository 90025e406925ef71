"""Bytes into text, and whether text that is not Unicode can be trusted."""

import codecs
import re
from collections.abc import Iterable

import chardet

from steel_inventory.domain.errors import InputError

WESTERN = "cp1252"
CHOICES = (
    WESTERN,
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp1257",
    "cp850",
    "mac_roman",
    "cp932",
    "gb18030",
)
# These letters have the same byte in Western and in Central European text, so there is nothing to guess.
_SHARED_LETTERS = "áâäçéëíîóôöúüßÁÂÄÇÉËÍÎÓÔÖÚÜ"
_SHARED_IN_A_WORD = re.compile(f"(?<=[A-Za-z])[{_SHARED_LETTERS}]{{1,2}}|[{_SHARED_LETTERS}](?=[A-Za-z])")


def unicode_form(content: bytes) -> str | None:
    """Which Unicode encoding it is in, if any."""
    wide = chardet.detect(content[:4096])["encoding"] if b"\0" in content[:4096] else None
    narrow = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
    form = wide if wide and wide.lower().startswith("utf") else narrow
    try:
        content.decode(form)
    except UnicodeError:
        return None
    return form


def decoded(content: bytes, encoding: str) -> str:
    """A byte that the encoding lacks becomes U+FFFD, which no stored cell may hold."""
    try:
        return content.decode(encoding, errors="replace")
    except (LookupError, ValueError):
        raise InputError(f"'{encoding}' is not an encoding; try one of {', '.join(CHOICES)}") from None


def doubt_about(texts: Iterable[str]) -> str | None:
    """For texts that were read as Windows-1252 for want of a stated encoding: why that may be wrong."""
    doubtful = [text for text in dict.fromkeys(texts) if not _SHARED_IN_A_WORD.sub("", text).isascii()]
    if not doubtful:
        return None
    content = "\n".join(doubtful).encode(WESTERN, errors="replace")
    likeliest = chardet.detect(content, include_encodings=[*CHOICES, "utf-8"])["encoding"] or WESTERN
    for text, other_reading in zip(doubtful, decoded(content, likeliest).split("\n"), strict=False):
        if "\N{REPLACEMENT CHARACTER}" in text:
            return f"'{text}' is not Windows-1252"
        if text != other_reading:
            return f"'{text}' in Windows-1252 would be '{other_reading}' in {likeliest}"
    return None
