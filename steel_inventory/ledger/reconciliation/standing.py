"""Which counts stand at a location after a series of looks, and which doubts are still open.

1. A doubtful or failed look changes no count. It stays open until a later look answers it.
2. A recount of an item replaces its earlier count. A further bundle is added to it.
3. A look that only identifies an item replaces no number, nor does an estimate that bears a count out.
4. A rig never overrules a person. If it finds something else, it disputes the person's count.
5. A look at the whole location withdraws what rigs had found there and the book does not expect.
   A booked item that it no longer finds keeps its number, but is in doubt.
6. People's counts of every booked item answer a rig that could not tell which of several codes it saw.
7. A look that read no label cannot settle, by agreeing with the book, what one that read it has questioned.
"""

from collections.abc import Mapping
from dataclasses import replace

from steel_inventory.domain.inspection import RIG_LOOKS
from steel_inventory.domain.observation import Quantity
from steel_inventory.domain.status import Status
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation.counts import Count, counts_in, has_proven_its_place, zeros
from steel_inventory.ledger.storage.entries import Entry


class Standing:
    def __init__(self, catalogue: Catalogue) -> None:
        self.counts: dict[str | None, Count] = {}
        self.open_doubts: list[Entry] = []
        self._catalogue = catalogue
        self._bundles_so_far: dict[tuple[str, str | None], Count] = {}
        self._a_person_found_it_empty = False
        self._is_questioned_at_a_proven_place = False

    def take(self, look: Entry, booked: Mapping[str, int]) -> None:
        """Looks come oldest first, each with the stock that was expected at its moment."""
        if look.is_in_doubt:
            self.open_doubts.append(look)
            self._is_questioned_at_a_proven_place |= has_proven_its_place(look) and _saw_something(look)
            return
        found = self._all_gone(look, booked) if look.is_empty else counts_in(look, booked, self._catalogue)
        if self._may_be_of_another_place(look, found):
            return
        weighed = [self._weighed_against_earlier(self._with_earlier_bundles(count)) for count in found]
        if look.kind in RIG_LOOKS or look.is_empty:
            self._withdraw_what_it_rules_out(look, found)
        self.counts |= {count.code: count for count in weighed}
        if look.is_by_a_person:
            self.counts = {code: c for code, c in self.counts.items() if not self._has_been_named(c)}
        elif look.counts_whole_location:
            codes = {count.code for count in found}
            self.counts |= {
                code: self._not_found_again(count, look, found)
                for code, count in self.counts.items()
                if code not in codes and count.pieces
            }
        self.open_doubts = [doubt for doubt in self.open_doubts if not self._answers(look, doubt, booked)]
        self._note_whether_still_questioned(look)

    def doubt_about(self, count: Count) -> Entry | None:
        """The latest open one. A failed look takes nothing from a count; one that saw something does."""
        for doubt in reversed(self.open_doubts):
            is_later = doubt.order > count.look.order or count.quantity is None
            if is_later and _saw_something(doubt):
                return doubt
        return None

    def _may_be_of_another_place(self, look: Entry, found: list[Count]) -> bool:
        """The next bay often holds the same as this one should."""
        if not self._is_questioned_at_a_proven_place or look.is_by_a_person or has_proven_its_place(look):
            return False
        return any(count.may_agree for count in found)

    def _note_whether_still_questioned(self, look: Entry) -> None:
        by_rigs = (count for count in self.counts.values() if not count.look.is_by_a_person)
        differs = any(count.missed_by or not count.may_agree for count in by_rigs)
        is_questioned = differs or any(map(_saw_something, self.open_doubts))
        if look.is_by_a_person:
            self._is_questioned_at_a_proven_place &= is_questioned
        elif has_proven_its_place(look):
            self._is_questioned_at_a_proven_place = is_questioned

    def _all_gone(self, look: Entry, booked: Mapping[str, int]) -> list[Count]:
        by_people = [code for code, count in self.counts.items() if count.look.is_by_a_person and code]
        codes = {*booked} if look.is_by_a_person else {*booked, *by_people}
        return zeros(look, booked, sorted(codes) or [None])

    def _with_earlier_bundles(self, count: Count) -> Count:
        if count.quantity is None:
            return count
        tally = count.first_record, count.code
        if (earlier := self._bundles_so_far.get(tally)) and earlier.quantity:
            total = Quantity.total([earlier.quantity, count.quantity])
            count = replace(
                count, quantity=total, earlier_bundles=(*earlier.earlier_bundles, earlier.look.id)
            )
        self._bundles_so_far[tally] = count
        return count

    def _weighed_against_earlier(self, new: Count) -> Count:
        earlier = self.counts.get(new.code)
        if earlier is None or new.look.is_by_a_person:
            return new
        if new.code is None and new.look.is_empty != earlier.look.is_empty:
            return new  # "nothing" and "something unknown" both lack a code, but are not one item
        if new.quantity is None and earlier.pieces:
            return earlier
        if earlier.look.is_by_a_person:
            if not _bears_out(new, earlier):
                return replace(earlier, disputed_by=new)
            return earlier if new.is_estimate else replace(earlier, disputed_by=None)
        is_borne_out = new.is_estimate and earlier.difference is not None and _bears_out(new, earlier)
        if is_borne_out and not (earlier.missed_by or self.doubt_about(earlier)):
            return earlier
        is_repeated = new.difference is not None and new.difference == earlier.difference
        is_repeated = is_repeated and not earlier.naming.question
        is_repeated = is_repeated and new.is_at_a_proven_place and earlier.is_at_a_proven_place
        return replace(new, is_repeated=is_repeated and not self._a_person_found_it_empty)

    def _not_found_again(self, earlier: Count, look: Entry, found: list[Count]) -> Count:
        """A person may have counted what no camera sees, unless the rig took it for a look-alike."""
        if not earlier.look.is_by_a_person:
            return replace(earlier, missed_by=look)
        look_alikes = self._look_alikes(earlier)
        taken_for = (count for count in found if count.naming.assumed and count.code in look_alikes)
        return replace(earlier, disputed_by=next(taken_for, earlier.disputed_by))

    def _look_alikes(self, count: Count) -> set[str]:
        article = self._catalogue.articles.get(count.code or "")
        item = article.item if article else count.code
        return {each.code for each in self._catalogue.looking_like(item or "")}

    def _withdraw_what_it_rules_out(self, look: Entry, found: list[Count]) -> None:
        is_news = any(count.code not in count.booked and count.code not in self.counts for count in found)

        def still_stands(earlier: Count) -> bool:
            if earlier.look.is_by_a_person:
                return not (look.is_empty and look.is_by_a_person)
            # A booked item may share the location unseen, unless the place now holds something else.
            is_booked_stock = earlier.code in earlier.booked and not earlier.look.is_empty
            return is_booked_stock and not (look.is_empty or look.is_by_a_person or is_news)

        self.counts = {code: count for code, count in self.counts.items() if still_stands(count)}
        if look.is_by_a_person:
            self._a_person_found_it_empty = look.is_empty

    def _has_been_named(self, count: Count) -> bool:
        if not count.naming.is_one_of_several:
            return False
        since = (each for each in self.counts.values() if each.look.order > count.look.order)
        by_people = {each.code for each in since if each.look.is_by_a_person}
        return by_people >= count.booked.keys() and bool(by_people & self._look_alikes(count))

    def _answers(self, look: Entry, doubt: Entry, booked: Mapping[str, int]) -> bool:
        """It takes a count of the whole location, or of all that is booked there and that the rig saw."""
        if look.counts_whole_location:
            return True
        if not look.has_numbers:
            return doubt.status is Status.MANUAL_CHECK
        recounted = {code for code, count in self.counts.items() if count.look.order > doubt.order}
        return recounted >= booked.keys() and len(recounted) >= len(counts_in(doubt, booked, self._catalogue))


def _saw_something(doubt: Entry) -> bool:
    return doubt.status is not Status.MANUAL_CHECK


def _bears_out(new: Count, earlier: Count) -> bool:
    """Whether a rig found what an earlier count did, allowing for what has moved between the two."""
    should_find = new.expected + (earlier.difference or 0)
    return should_find > 0 if new.quantity is None else new.quantity.low <= should_find <= new.quantity.high
