"""Telling totals from stock, by their labels and by their sums."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from decimal import Decimal
from typing import Literal

from steel_inventory.ledger.importing.cells import Cell
from steel_inventory.ledger.importing.words import plain, vocabulary, words_of

_TOTAL = vocabulary(
    "total, totals, subtotal, subtotals, grandtotal, sum, result, totais, soma, somatório, totales, suma, "
    "resultado, Summe, Zwischensumme, Gesamtsumme, Endsumme, Gesamt, insgesamt, Ergebnis, Teilergebnis, "
    "Gesamtergebnis, Übertrag, tot, somme, totale, totaal, summa, razem, celkem, toplam, итого, всего, "
    "合计, 合計, 小计, 小計"
)
_BESIDE_TOTAL = vocabulary(
    "grand, sub, sous, overall, all, items, locations, stock, for, of, geral, general, parcial, gran, de, "
    "do, da, del, todos, für, alle"
)
_EVERYWHERE = vocabulary("all, all locations, overall, alle, todos, todas, geral")
Verdict = Literal["stock", "total", "doubtful"]


def is_only_a_total(text: str) -> bool:
    words = set(words_of(text))
    return bool(words & _TOTAL) and words <= _TOTAL | _BESIDE_TOTAL


class Totals:
    """Sees a table's rows in their order, and remembers the sums of those that were stock."""

    def __init__(self, known_codes: Collection[str], known_locations: Collection[str]) -> None:
        self._known_codes, self._known_locations = known_codes, known_locations
        self._sums: dict[tuple[str, str], Decimal] = defaultdict(Decimal)  # by location or by code
        self._rows: Counter[tuple[str, str]] = Counter()
        self._sums_at_totals = {Decimal(0)}
        self._names: set[str] = set()
        self._last_location = ""

    @property
    def sum(self) -> Decimal:
        return self._sums["", ""]

    def add(self, location: str, code: str, amount: Decimal) -> None:
        for key in {(location, ""), ("", code), ("", "")}:
            self._sums[key] += amount
            self._rows[key] += 1
        self._names.update((plain(location), plain(code)))
        self._last_location = location

    def judge(self, location: str, code: str, amount: Decimal | None, line: Iterable[Cell]) -> Verdict:
        verdict = self._verdict(location, code, amount, line)
        if verdict == "total":
            self._sums_at_totals.add(self.sum)
        return verdict

    def sums_up_earlier_rows(self, amount: Decimal | None) -> bool:
        return amount is not None and self._rows["", ""] > 0 and self.sum - amount in self._sums_at_totals

    def _verdict(self, location: str, code: str, amount: Decimal | None, line: Iterable[Cell]) -> Verdict:
        location, code = (name if plain(name) else "" for name in (location, code))
        is_incomplete = not (location and code)
        names = [location] * (location not in self._known_locations) + [code] * (
            code not in self._known_codes
        )
        for label in map(str, line) if is_incomplete else names:
            words = words_of(label)
            if is_incomplete and label and not label.strip("* "):  # SAP's mark
                return "total"
            if _TOTAL.isdisjoint(words) or (is_incomplete and amount is None and not is_only_a_total(label)):
                continue
            rest = "".join(word for word in words if word not in _TOTAL and word not in _BESIDE_TOTAL)
            if is_incomplete or not rest or rest in self._names or self.sums_up_earlier_rows(amount):
                return (
                    "total" if is_incomplete or rest or self._is_more_than_a_name(label, code) else "doubtful"
                )
            return "doubtful"
        if not amount:
            return "stock"
        if is_incomplete:
            key = location, code
            needed_rows = 2 if location or code else 1
            is_their_sum = self._sums[key] == amount and self._rows[key] >= needed_rows
            return (
                "total" if is_their_sum or (not any(key) and self.sums_up_earlier_rows(amount)) else "stock"
            )
        return "doubtful" if self._is_a_total_in_unknown_words(location, code, amount) else "stock"

    def _is_more_than_a_name(self, label: str, code: str) -> bool:
        """`SUM` beside a real code may be a location, unless it is spelt out."""
        return len(plain(label)) > 4 or code not in self._known_codes

    def _is_a_total_in_unknown_words(self, location: str, code: str, amount: Decimal) -> bool:
        if location in self._known_locations:
            return False
        last = self._last_location
        extends_the_last = location.startswith(f"{last} ") or location.endswith(f" {last}")
        if extends_the_last and len(location) > len(last) + 4 and amount == self._sums[last, ""]:
            return True
        if any(map(str.isdigit, location)) or len(plain(location)) < 3:
            return False
        if plain(location) in _EVERYWHERE or plain(location).endswith("summe"):
            return True
        # A word among numbered bins, with the sum of several of them.
        summed = ("", code) if self._rows["", code] else ("", "")
        return any(map(str.isdigit, last)) and self._rows[summed] > 1 and amount == self._sums[summed]
