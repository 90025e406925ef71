"""Which counts stand at a location after a series of looks, and which doubts are still open.

1. A doubtful or failed look changes no count. It stays open until a later look answers it.
2. A recount of an item replaces its earlier count. A further bundle is added to it.
3. A look that only identifies an item does not replace a number.
4. A rig never overrules a person. If it finds something else, it disputes the person's count.
5. A look at the whole location withdraws what rigs had found there and the book does not expect.
"""

from collections.abc import Mapping
from dataclasses import replace

from steel_inventory.domain.inspection import RIG_LOOKS
from steel_inventory.domain.observation import Quantity
from steel_inventory.domain.status import Status
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation.counts import Count, counts_in, zeros
from steel_inventory.ledger.storage.entries import Entry


class Standing:
    def __init__(self, catalogue: Catalogue) -> None:
        self.counts: dict[str | None, Count] = {}
        self.open_doubts: list[Entry] = []
        self._catalogue = catalogue
        self._bundles_so_far: dict[tuple[str, str | None], Quantity] = {}
        self._a_person_found_it_empty = False

    def take(self, look: Entry, booked: Mapping[str, int]) -> None:
        """Looks come oldest first, each with the stock that was expected at its moment."""
        if look.is_in_doubt:
            self.open_doubts.append(look)
            return
        found = self._all_gone(look, booked) if look.is_empty else counts_in(look, booked, self._catalogue)
        weighed = [self._weighed_against_earlier(self._with_earlier_bundles(count)) for count in found]
        if look.kind in RIG_LOOKS or look.is_empty:
            self._withdraw_what_it_rules_out(look, found)
        self.counts |= {count.code: count for count in weighed}
        self.open_doubts = [doubt for doubt in self.open_doubts if not self._answers(look, doubt, booked)]

    def _all_gone(self, look: Entry, booked: Mapping[str, int]) -> list[Count]:
        by_people = [code for code, count in self.counts.items() if count.look.is_by_a_person and code]
        codes = {*booked} if look.is_by_a_person else {*booked, *by_people}
        return zeros(look, booked, sorted(codes) or [None])

    def _with_earlier_bundles(self, count: Count) -> Count:
        if count.quantity is None:
            return count
        tally = count.first_record, count.code
        earlier = [self._bundles_so_far[tally]] if tally in self._bundles_so_far else []
        self._bundles_so_far[tally] = Quantity.total([*earlier, count.quantity])
        return replace(count, quantity=self._bundles_so_far[tally])

    def _weighed_against_earlier(self, new: Count) -> Count:
        earlier = self.counts.get(new.code)
        if earlier is None or new.look.is_by_a_person:
            return new
        if new.quantity is None and earlier.pieces:
            return earlier
        if earlier.look.is_by_a_person:
            return replace(earlier, disputed_by=None if _bears_out(new, earlier) else new)
        is_repeated = new.difference is not None and new.difference == earlier.difference
        return replace(new, is_repeated=is_repeated and not self._a_person_found_it_empty)

    def _withdraw_what_it_rules_out(self, look: Entry, found: list[Count]) -> None:
        is_news = any(count.code not in count.booked and count.code not in self.counts for count in found)

        def still_stands(earlier: Count) -> bool:
            if earlier.look.is_by_a_person:
                return not (look.is_empty and look.is_by_a_person)
            # A booked item may share the location unseen, unless the place now holds something else.
            is_booked_stock = earlier.code in earlier.booked and not earlier.look.is_empty
            return is_booked_stock and not look.is_empty and (look.is_by_a_person or not is_news)

        self.counts = {code: count for code, count in self.counts.items() if still_stands(count)}
        if look.is_by_a_person:
            self._a_person_found_it_empty = look.is_empty

    def _answers(self, look: Entry, doubt: Entry, booked: Mapping[str, int]) -> bool:
        """It takes a count of the whole location, or of every item that is booked there."""
        if look.counts_whole_location:
            return True
        if not look.has_numbers:
            return doubt.status is Status.MANUAL_CHECK
        recounted = {code for code, count in self.counts.items() if count.look.order > doubt.order}
        return recounted >= booked.keys()


def _bears_out(rigs: Count, persons: Count) -> bool:
    """Whether a rig found what the person did, allowing for what has moved between the two."""
    if rigs.quantity is None:
        return rigs.expected + (persons.difference or 0) > 0
    return rigs.quantity.low <= rigs.expected + (persons.difference or 0) <= rigs.quantity.high
