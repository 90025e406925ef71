"""What a place, a passage or a frame was found to hold."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from steel_inventory.domain.classification import EMPTY
from steel_inventory.rigs.conclusion import Conclusion, Status, conclude
from steel_inventory.rigs.view import Finding

Direction = Literal["in", "out", ""]


@dataclass(frozen=True)
class Subject:
    """What is inspected, as far as it is known before the first picture."""

    kind: Literal["frame", "sweep", "passage", "manual"]
    location: str = ""
    stamp_ns: int = 0
    direction: Direction = ""  # of a passage
    is_load: bool = False  # a passage that was carried through the gate, not a single item on the belt
    id: str = field(default_factory=lambda: str(uuid.uuid4()))


@dataclass(frozen=True)
class Inspection:
    subject: Subject
    conclusion: Conclusion
    findings: tuple[Finding, ...] = ()
    failures: tuple[str, ...] = ()  # why planned views are missing
    doubts: tuple[str, ...] = ()  # reasons for review that the pictures cannot show

    @staticmethod
    def of(
        subject: Subject,
        findings: Sequence[Finding],
        failures: Sequence[str] = (),
        doubts: Sequence[str] = (),
    ) -> "Inspection":
        conclusion = conclude(findings, failures)
        if subject.kind == "passage" and conclusion.status == "empty":
            conclusion = Conclusion("review", reasons=("something passed, but the pictures look empty",))
        elif conclusion.status == "empty" and not all(finding.view.verdict.accepted for finding in findings):
            conclusion = Conclusion("review", EMPTY, reasons=("it looks empty, but the picture is poor",))
        if doubts:
            status: Status = "manual_check" if conclusion.status == "manual_check" else "review"
            conclusion = replace(conclusion, status=status, reasons=(*conclusion.reasons, *doubts))
        return Inspection(subject, conclusion, tuple(findings), tuple(failures), tuple(doubts))
