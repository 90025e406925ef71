"""How two models did on the same confirmed records."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from steel_inventory.domain.status import Word


class Outcome(Word):
    RIGHT = "right"  # sure and right, or an estimate whose range holds the person's number
    DOUBT = "doubt"  # it would ask a person
    WRONG = "wrong"  # sure and wrong


@dataclass(frozen=True)
class Answer:
    outcome: Outcome
    said: str  # the number or the item, also as a suggestion


@dataclass(frozen=True)
class Case:
    record: str
    location: str
    confirmed: str
    current: Answer
    candidate: Answer


@dataclass(frozen=True)
class Score:
    right: int
    doubt: int
    wrong: int
    exact: int  # sure or not, it said what the person did

    @staticmethod
    def of(answers: Sequence[tuple[Answer, str]]) -> "Score":
        outcomes = [answer.outcome for answer, _ in answers]
        exact = sum(answer.said == confirmed for answer, confirmed in answers)
        right, doubt, wrong = map(outcomes.count, (Outcome.RIGHT, Outcome.DOUBT, Outcome.WRONG))
        return Score(right, doubt, wrong, exact)


@dataclass(frozen=True)
class Trial:
    against: str  # the hash of the model beside it
    released: str  # what was released at the time, if anything
    records: int
    current: Score
    candidate: Score
    cases: tuple[Case, ...]  # those in which the two differ, or the candidate is wrong
    rigs_with_another: tuple[str, ...] = ()  # they did not use `against`, so it says less about them
    since_ns: int = 0  # only records that were confirmed after this
    made_ns: int = 0
    author: str = ""

    DERIVED: ClassVar = ("objection",)

    @property
    def summary(self) -> str:
        new, old = self.candidate, self.current
        return (
            f"{new.right} right and {new.wrong} wrong of {self.records}, "
            f"where {self.against} had {old.right} and {old.wrong}"
        )

    @property
    def objection(self) -> str:
        """Why it should not be released, if there is a reason."""
        if not self.records:
            return "there is no confirmed record to try it on"
        new, old = self.candidate, self.current
        if new.wrong > old.wrong:
            return f"it is sure and wrong more often: in {new.wrong} of {self.records}, against {old.wrong}"
        if new.wrong == old.wrong and new.right < old.right:
            return f"it asks a person more often: in {new.doubt} of {self.records}, against {old.doubt}"
        return ""
