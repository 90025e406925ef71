"""The lines that follow from a stock-take's period and locations."""

import time
from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import chain

from sqlalchemy import Connection

from steel_inventory.domain.reasons.lines import LineReason
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation import passages
from steel_inventory.ledger.reconciliation.comparison import Comparison, compare
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.frozen_lines import signed_lines
from steel_inventory.ledger.reconciliation.lines import Finding, Line
from steel_inventory.ledger.reconciliation.looks import SAME_COUNT_WITHIN_NS, looks_within
from steel_inventory.ledger.reconciliation.moved_loads import MovedLoads
from steel_inventory.ledger.reconciliation.places import in_name_order, listed_names
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.storage import memory
from steel_inventory.ledger.storage.entries import Entry
from steel_inventory.ledger.storage.memory import Only


class Result:
    """A stock-take as it stands now, whether or not it has been signed."""

    def __init__(
        self, connection: Connection, stock_take: StockTake, only: Collection[str] | None = None
    ) -> None:
        """`only` spares the work for all other locations."""
        self._connection, self.stock_take = connection, stock_take
        self.expected, self.catalogue = Expected(connection), Catalogue.of(connection)
        self._until_ns = min(time.time_ns(), stock_take.ends_ns)
        self._only, self._is_whole_site = only, only is None and not stock_take.locations

    @cached_property
    def by_location(self) -> dict[str, Comparison]:
        """In the order of their names."""
        comparisons = dict(self._remembered()) if self._only is None else self._compared(self._only)
        if self._is_whole_site:
            unknown_to_the_books = listed_names(self._connection).difference(comparisons)
            comparisons |= {place: Comparison.of_nothing(place) for place in unknown_to_the_books}
        moved = MovedLoads(self._connection, self.stock_take, self.expected, self.catalogue)
        comparisons |= moved.questioned_among(comparisons)
        return {place: comparisons[place] for place in in_name_order(comparisons)}

    def _remembered(self) -> Mapping[str, Comparison]:
        take = self.stock_take
        return memory.per_location(
            self._connection,
            "comparisons",
            self._compared,
            key=take.name,
            given=(take.locations, self.expected.basis(self._until_ns), self.catalogue.imported_ns),
            moments_ns=(take.starts_ns, take.ends_ns - SAME_COUNT_WITHIN_NS, take.ends_ns, self._until_ns),
        )

    def _compared(self, only: Only) -> dict[str, Comparison]:
        take, expected, until_ns = self.stock_take, self.expected, self._until_ns
        if take.locations:
            only = take.locations if only is None else list(filter(take.covers, only))
        if only is not None and not only:
            return {}
        looks = looks_within(self._connection, take.starts_ns, take.ends_ns, only or ())
        places = {*looks, *expected.locations(until_ns, only)} if self._is_whole_site else only or ()
        of_the_looks = ((place, look.stamp_ns) for place, each in looks.items() for look in each)
        expected.prepare(chain(of_the_looks, ((place, until_ns) for place in places)))
        return {
            place: compare(place, looks.get(place, ()), expected, self.catalogue, until_ns)
            for place in in_name_order(places)
        }

    @cached_property
    def waiting_passages(self) -> list[Entry]:
        """They have no location, so they concern only a stock-take of the whole site."""
        if not self._is_whole_site:
            return []
        book = self.expected.whole_book(self._until_ns)
        since_ns = book.as_of_ns if book else 0
        waiting = passages.waiting(self._connection, self.catalogue, since_ns, self._until_ns)
        return [each for each in waiting if each.stamp_ns >= min(since_ns, self.stock_take.starts_ns)]

    @cached_property
    def lines(self) -> list[Line]:
        unplaced = passages.unplaced_change(self._connection, self.expected, self.catalogue, self._until_ns)
        at_locations = [
            _with_unplaced(line, unplaced[line.item]) if line.item in unplaced else line
            for comparison in self.by_location.values()
            for line in comparison.lines
        ]
        return at_locations + [_waiting_line(passage) for passage in self.waiting_passages]

    def looks(self, needing_every_view: bool) -> set[str]:
        """The records behind the lines: those that someone may have to go through again, or the others."""
        chosen = (each for each in self.by_location.values() if each.needs_every_view == needing_every_view)
        return {look.id for comparison in chosen for look in comparison.looks}


def lines_of(
    connection: Connection, stock_take: StockTake, only: Collection[str] | None = None
) -> list[Line]:
    """A signed stock-take's are as they were at its signing."""
    if not stock_take.signed_ns:
        return Result(connection, stock_take, only).lines
    wanted = None if only is None else set(only)
    return [
        line for line in signed_lines(connection, stock_take) if wanted is None or line.location in wanted
    ]


def _with_unplaced(line: Line, change: int) -> Line:
    """What went through a gateway came from some location, or went to one, and may explain a difference."""
    if (line.difference or 0) * change <= 0:
        return line
    direction = "in" if change > 0 else "out"
    return line.noting(LineReason.UNPLACED_PASSAGES(pieces=abs(change), direction=direction))


def _waiting_line(passage: Entry) -> Line:
    return Line(
        location="",
        item=passage.item,
        expected=0,
        quantity=None,
        finding=Finding.NOT_COUNTED,
        reasons=(LineReason.PASSAGE_WAITS(rig=passage.rig),),
        counted_ns=passage.stamp_ns,
        record=passage.id,
    )
