"""The one record, from the rig to the ledger and the page."""

import itertools
import uuid
from dataclasses import dataclass, field, replace
from typing import ClassVar

from steel_inventory.domain.classification import EMPTY
from steel_inventory.domain.observation import Observation
from steel_inventory.domain.reasons.base import Reason, distinct
from steel_inventory.domain.status import DOUBTS, Status, Word
from steel_inventory.domain.view import View

FORMAT = 2


class Kind(Word):
    SWEEP = "sweep"  # by the AGV
    MANUAL = "manual"  # with the hand-placed frame
    PASSAGE = "passage"  # through a gateway
    FRAME = "frame"  # one recorded frame or photo, which is never stock
    PHOTO = "photo"  # a person's, on the page
    COUNT = "count"  # typed in by a person, as are the three below
    RECEIPT = "receipt"
    ISSUE = "issue"
    MOVE = "move"


class Direction(Word):
    IN = "in"
    OUT = "out"
    NONE = ""


RIG_LOOKS = (Kind.SWEEP, Kind.MANUAL)  # they show the whole location
LOOKS = (*RIG_LOOKS, Kind.PHOTO, Kind.COUNT)  # the last two say nothing of a location's other items
MOVEMENTS = (Kind.PASSAGE, Kind.RECEIPT, Kind.ISSUE, Kind.MOVE)


@dataclass(frozen=True)
class Inspection:
    """It starts as *not seen*, and stays so unless views or a person say more."""

    kind: Kind
    location: str = ""  # the one that was asked for
    stamp_ns: int = 0  # when it was so, which may be long before it was stored
    rig: str = ""  # the rig's name, or the person's
    status: Status = Status.MANUAL_CHECK
    observations: tuple[Observation, ...] = ()
    views: tuple[View, ...] = ()
    top_view: View | None = None  # all posed views, fused
    reasons: tuple[Reason, ...] = ()  # all of them, its observations' too
    circumstances: tuple[Reason, ...] = ()  # those that no picture shows, so a replay must be told them
    location_read: str = ""  # from the location's label
    location_size_m: tuple[float, ...] = ()  # of the box in which its views are posed
    to_location: str = ""  # of a move
    direction: Direction = Direction.NONE  # of a passage
    is_load: bool = False  # a passage that was carried through the gate, not a single item on the belt
    note: str = ""
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    format: int = FORMAT

    DERIVED: ClassVar = ("item", "count")

    @property
    def every_view(self) -> tuple[View, ...]:
        return (*self.views, self.top_view) if self.top_view else self.views

    @property
    def item(self) -> str | None:
        """What it holds, if that is one item."""
        if self.looks_empty:
            return EMPTY
        names = {observation.name for observation in self.observations}
        return names.pop() if len(names) == 1 else None

    @property
    def count(self) -> int | None:
        """The sum of its observations, if all have a number and are of one item and size."""
        if self.is_empty:
            return 0
        counts = [observation.count for observation in self.observations]
        if not counts or None in counts or not self.holds_one_kind:
            return None
        return sum(count or 0 for count in counts)

    @property
    def holds_one_kind(self) -> bool:
        return all(one.is_like(other) for one, other in itertools.combinations(self.observations, 2))

    @property
    def is_by_a_person(self) -> bool:
        return self.status is Status.CONFIRMED

    @property
    def is_in_doubt(self) -> bool:
        return self.status in DOUBTS

    @property
    def is_empty(self) -> bool:
        return self.status is Status.EMPTY or (self.is_by_a_person and not self.observations)

    @property
    def looks_empty(self) -> bool:
        """Surely, or as a suggestion."""
        return self.is_empty or [observation.item for observation in self.observations] == [EMPTY]

    @property
    def has_numbers(self) -> bool:
        """Whether it is sure, and gives a number for all that it holds."""
        is_sure = self.status in (Status.COUNTED, Status.ESTIMATED, Status.EMPTY, Status.CONFIRMED)
        return is_sure and all(observation.quantity for observation in self.observations)

    @property
    def counts_whole_location(self) -> bool:
        return self.has_numbers and (self.kind in RIG_LOOKS or self.is_empty)

    def not_seen(self, *failures: Reason) -> "Inspection":
        """Whatever its views show, a place with a missing view has not been seen."""
        reasons = distinct(failures)
        return replace(
            self, status=Status.MANUAL_CHECK, observations=(), reasons=reasons, circumstances=reasons
        )
