"""Which items the classifier's answers for several views of one place add up to."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from steel_inventory.domain.classification import EMPTY, UNKNOWN, Classification
from steel_inventory.domain.observation import Observation
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.status import Status

_MIN_VOTE = 0.6
_FIRM = 0.9
_MIN_UNKNOWN_SHARE = 0.25  # of the views that show something; fewer are slivers at a picture's edge


@dataclass(frozen=True)
class Contents:
    status: Status
    observations: tuple[Observation, ...] = ()
    reasons: tuple[Reason, ...] = ()

    @property
    def items(self) -> list[str | None]:
        return [observation.item for observation in self.observations]


def vote(answers: Sequence[Classification]) -> Contents:
    """Empty views abstain, and at least one view must be sure of the winner."""
    showing = [answer for answer in answers if answer.item != EMPTY]
    if not showing:
        doubts = _reasons([answer for answer in answers if answer.status is not Status.IDENTIFIED])
        return _for_review([EMPTY], *doubts) if doubts else Contents(Status.EMPTY)

    named = [answer for answer in showing if answer.item]
    sure = {answer.item for answer in named if answer.item and answer.status is Status.IDENTIFIED}
    # A view may be firm and still in review, as when its item is not yet approved.
    firm = {answer.item for answer in named if answer.item and answer.probabilities[answer.item] >= _FIRM}
    if len(items := sorted(sure | firm)) > 1:
        return _for_review(items, RigReason.MIXED(items=items))
    unknown = [answer for answer in showing if not answer.item]
    if not named or (not sure and len(unknown) > len(named)):
        return Contents(Status.UNKNOWN, (Observation(),), _reasons(unknown))

    item, probability = _winner(named)
    if len(unknown) >= _MIN_UNKNOWN_SHARE * len(showing):
        return _for_review([item, None], RigReason.PARTLY_UNKNOWN(item=item, views=len(unknown)))
    if sure != {item}:
        return _for_review([item], *(_reasons(named) or [RigReason.VIEWS_DISAGREE()]))
    if probability < _MIN_VOTE:
        return _for_review([item], RigReason.WEAK_VOTE(item=item, probability=round(probability, 4)))
    return Contents(Status.IDENTIFIED, (Observation(item),))


def _winner(answers: Sequence[Classification]) -> tuple[str, float]:
    votes: dict[str, float] = defaultdict(float)
    for answer in answers:
        for name, probability in answer.probabilities.items():
            votes[name] += probability / len(answers)
    item = max(sorted(votes.keys() - {EMPTY, UNKNOWN}), key=votes.__getitem__)
    return item, votes[item]


def _for_review(items: Sequence[str | None], *reasons: Reason) -> Contents:
    return Contents(Status.REVIEW, tuple(Observation(item) for item in items), reasons)


def _reasons(answers: Sequence[Classification]) -> tuple[Reason, ...]:
    """The first view's reasons stand for the rest, which mostly repeat them."""
    return answers[0].reasons if answers else ()
