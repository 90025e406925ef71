"""Comparing headers and unit words however they are typed."""

import re
import unicodedata
from functools import lru_cache


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """Without case, accents and punctuation: `Código_Item` gives `codigo` and `item`."""
    letters = unicodedata.normalize("NFKD", text.replace("#", " no ").replace("°", "o")).casefold()
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return tuple(re.findall(r"[^\W_]+", unaccented))


def plain(text: str) -> str:
    return "".join(words_of(text))


def vocabulary(between_commas: str) -> frozenset[str]:
    return frozenset(plain(word) for word in between_commas.split(","))
