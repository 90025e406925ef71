"""One look's observations as a count of each code."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from steel_inventory.domain.location_labels import is_same_place
from steel_inventory.domain.observation import Basis, Observation, Quantity
from steel_inventory.domain.reasons.lines import LineReason
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation.naming import Naming, name
from steel_inventory.ledger.storage.entries import Entry


@dataclass(frozen=True)
class Count:
    """How much of one code a look found."""

    code: str | None  # the classifier's name if it has no code; None for "nothing lies here"
    quantity: Quantity | None  # None if it was identified but not counted
    look: Entry
    booked: Mapping[str, int]  # the location's expected stock at the moment of the look
    naming: Naming
    first_record: str  # of the count that it belongs to: its own, unless it is one more bundle
    earlier_bundles: tuple[str, ...] = ()  # the records that it adds to
    is_repeated: bool = False  # the count before it showed the same difference
    disputed_by: "Count | None" = None  # a rig's later count that differs from this person's
    missed_by: Entry | None = None  # a later look at the whole location that did not find it

    @property
    def expected(self) -> int:
        return self.booked.get(self.code or "", 0)

    @property
    def pieces(self) -> int | None:
        return None if self.quantity is None else self.quantity.count

    @property
    def is_at_a_proven_place(self) -> bool:
        return has_proven_its_place(self.look)

    @property
    def may_agree(self) -> bool:
        """With the book. Without a number, it is enough that the item is booked here."""
        if self.quantity is None:
            return self.expected != 0
        return self.quantity.low <= self.expected <= self.quantity.high

    @property
    def is_estimate(self) -> bool:
        return self.quantity is not None and self.quantity.basis is Basis.ESTIMATED

    @property
    def difference(self) -> int | None:
        """Only a count of every piece has one."""
        return None if self.pieces is None or self.is_estimate else self.pieces - self.expected


def has_proven_its_place(look: Entry) -> bool:
    """A rig that is parked one bay off would find the same difference twice."""
    return is_same_place(look.location_read, look.location)


def counts_in(look: Entry, booked: Mapping[str, int], catalogue: Catalogue) -> list[Count]:
    """A location's stock is the sum of its observations, by code."""
    by_code: dict[str | None, list[tuple[Observation, Naming]]] = defaultdict(list)
    for seen in look.observations:
        naming = name(seen, catalogue, booked)
        by_code[naming.code or seen.item].append((seen, naming))
    return [_summed(code, parts, look, booked) for code, parts in by_code.items()]


def zeros(look: Entry, booked: Mapping[str, int], codes: Iterable[str | None]) -> list[Count]:
    """What an empty location says of these codes."""
    none = Quantity.exactly(0, Basis.STATED if look.is_by_a_person else Basis.SEEN)
    return [Count(code, none, look, booked, Naming(code), look.id) for code in codes]


def _summed(
    code: str | None, parts: list[tuple[Observation, Naming]], look: Entry, booked: Mapping[str, int]
) -> Count:
    first, its_naming = parts[0]
    if len(parts) == 1 and code is not None:
        return Count(code, first.quantity, look, booked, its_naming, first.adds_to or look.id)
    observations, namings = zip(*parts, strict=True)
    naming: Naming = next((each for each in namings if each.question), namings[0])
    naming = replace(naming, assumed=any(each.assumed for each in namings))
    is_one_kind = all(one.is_like(other) for one, other in itertools.combinations(observations, 2))
    if code is None:
        naming = replace(naming, question=LineReason.SOMETHING_UNKNOWN())
    elif not (is_one_kind or naming.question):
        naming = replace(naming, question=LineReason.TWO_KINDS_ONE_CODE(code=code))
    quantities = [seen.quantity for seen in observations]
    # Bundles that may be of different codes have no sum.
    quantity = Quantity.total(quantities) if is_one_kind and all(quantities) else None
    return Count(code, quantity, look, booked, naming, first.adds_to or look.id)
