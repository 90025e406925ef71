"""The site's item codes: what each looks like to the cameras, and what a piece weighs."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import chain

from sqlalchemy import Connection, func, select

from steel_inventory.domain.bars import STEEL_KG_PER_M3
from steel_inventory.domain.observation import Observation
from steel_inventory.ledger.storage import memory
from steel_inventory.ledger.storage.schema.book_tables import catalogues


@dataclass(frozen=True)
class Article:
    code: str
    item: str  # the classifier's name; empty if the cameras do not know it
    description: str = ""
    shape: str | None = None
    size_mm: float | None = None
    length_m: float | None = None
    kg_per_piece: float | None = None
    pieces_per_box: int | None = None
    pieces_per_passage: int | None = None
    tolerance_percent: float = 0.0  # how far from the book an estimate's range may reach, and close a line
    barcodes: Sequence[str] = ()

    @property
    def piece_kg(self) -> float | None:
        section = {"round": math.pi / 4, "square": 1.0}.get(self.shape or "")
        if self.kg_per_piece or not (section and self.size_mm and self.length_m):
            return self.kg_per_piece
        return section * (self.size_mm / 1000) ** 2 * self.length_m * STEEL_KG_PER_M3

    def fits(self, seen: Observation) -> bool:
        if self.shape and seen.shape and self.shape != seen.shape:
            return False
        if self.size_mm and seen.size_mm:
            return abs(self.size_mm - seen.size_mm) <= (seen.size_uncertainty_mm or 0)
        return True


class Catalogue:
    def __init__(self, articles: Iterable[Article] = (), imported_ns: int | None = None) -> None:
        self.imported_ns = imported_ns
        self.articles = {article.code: article for article in articles}
        self._by_item: dict[str, list[Article]] = defaultdict(list)
        self._by_looks: dict[str, dict[object, list[tuple[int, Article]]]] = defaultdict(dict)
        for number, article in enumerate(self.articles.values()):
            self._by_item[article.item].append(article)
            looks = article.shape, article.size_mm
            self._by_looks[article.item].setdefault(looks, []).append((number, article))

    @staticmethod
    def of(connection: Connection, known_at_ns: int | None = None) -> "Catalogue":
        latest = select(func.max(catalogues.c.imported_ns))
        if known_at_ns is not None:
            latest = latest.where(catalogues.c.imported_ns <= known_at_ns)
        imported_ns = connection.scalar(latest)

        def read() -> Catalogue:
            stored = select(catalogues.c.articles).where(catalogues.c.imported_ns == imported_ns)
            return Catalogue((Article(**article) for article in connection.scalar(stored) or ()), imported_ns)

        return memory.constant(connection, "catalogues", imported_ns, read)

    def looking_like(self, item: str) -> list[Article]:
        return self._by_item.get(item, [])

    def codes_fitting(self, item: str, seen: Observation) -> list[str]:
        """In the catalogue's order. Hundreds of codes may be bars, but they have few sizes between them."""
        alike = (each for each in self._by_looks.get(item, {}).values() if each[0][1].fits(seen))
        return [article.code for _, article in sorted(chain.from_iterable(alike))]

    def tolerance_percent(self, code: str | None) -> float:
        article = self.articles.get(code or "")
        return article.tolerance_percent if article else 0.0


def store(connection: Connection, articles: Sequence[Article], author: str) -> None:
    row = {"imported_ns": time.time_ns(), "author": author, "articles": list(map(asdict, articles))}
    connection.execute(catalogues.insert().values(row))
