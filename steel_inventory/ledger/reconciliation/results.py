"""The lines that follow from a stock-take's period and locations."""

import time
from collections.abc import Collection
from functools import cached_property

from sqlalchemy import Connection, select

from steel_inventory.domain.reasons.lines import LineReason
from steel_inventory.domain.record_json import from_json
from steel_inventory.ledger import locations as location_list
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation import passages
from steel_inventory.ledger.reconciliation.comparison import Comparison, compare
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.lines import Finding, Line
from steel_inventory.ledger.reconciliation.looks import looks_within
from steel_inventory.ledger.reconciliation.moved_loads import MovedLoads
from steel_inventory.ledger.reconciliation.places import in_name_order
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.storage.entries import Entry
from steel_inventory.ledger.storage.schema import stock_take_tables as tables


class Result:
    """A stock-take as it stands now, whether or not it has been signed."""

    def __init__(
        self, connection: Connection, stock_take: StockTake, only: Collection[str] | None = None
    ) -> None:
        """`only` spares the work for all other locations."""
        self._connection, self.stock_take = connection, stock_take
        self.expected, self.catalogue = Expected(connection), Catalogue.of(connection)
        self._until_ns = min(time.time_ns(), stock_take.ends_ns)
        self._is_whole_site = only is None and not stock_take.locations
        self._chosen = stock_take.locations if only is None else list(filter(stock_take.covers, only))

    @cached_property
    def by_location(self) -> dict[str, Comparison]:
        if not (self._chosen or self._is_whole_site):
            return {}
        period, expected = (self.stock_take.starts_ns, self.stock_take.ends_ns), self.expected
        looks = looks_within(self._connection, *period, self._chosen)
        locations = self._chosen or {
            *expected.locations(self._until_ns),
            *location_list.listed(self._connection),
            *looks,
        }
        expected.prepare((look.location, look.stamp_ns) for each in looks.values() for look in each)
        expected.prepare((location, self._until_ns) for location in locations)
        moved = MovedLoads(self._connection, period, expected, self.catalogue)
        return {
            place: moved.applied_to(
                compare(place, looks.get(place, ()), expected, self.catalogue, self._until_ns)
            )
            for place in in_name_order(locations)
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
            _with_unplaced(line, unplaced.get(line.item or "", 0))
            for comparison in self.by_location.values()
            for line in comparison.lines
        ]
        return at_locations + [_waiting_line(passage) for passage in self.waiting_passages]


def lines_of(
    connection: Connection, stock_take: StockTake, only: Collection[str] | None = None
) -> list[Line]:
    """A signed stock-take's are as they were at its signing."""
    if not stock_take.signed_ns:
        return Result(connection, stock_take, only).lines
    frozen = select(tables.sign_offs.c.lines).where(tables.sign_offs.c.take == stock_take.name)
    rows = connection.scalars(frozen).one()
    return [from_json(Line, row) for row in rows if only is None or row["location"] in only]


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
