"""The site's codes that labels name, through the barcodes in its catalogue."""

from collections.abc import Iterable
from functools import lru_cache

from steel_inventory.domain.gs1 import gtin_in
from steel_inventory.ledger.catalogue import Catalogue


def codes_on(labels: Iterable[str], catalogue: Catalogue) -> list[str]:
    """A label that the catalogue does not know says nothing."""
    keys = [key for text in labels for key in _keys(text)]
    codes = _by_barcode(catalogue) if keys else {}
    return sorted({code for key in keys for code in codes.get(key, ())})


@lru_cache(maxsize=2)
def _by_barcode(catalogue: Catalogue) -> dict[str, set[str]]:
    codes: dict[str, set[str]] = {}
    for article in catalogue.articles.values():
        for key in (key for barcode in article.barcodes for key in _keys(barcode)):
            codes.setdefault(key, set()).add(article.code)
    return codes


def _keys(text: str) -> set[str]:
    """One trade item's number is printed with 8, 12, 13 or 14 digits, or among other GS1 data."""
    return {text.strip(), gtin_in(text.strip()) or text.strip()}
