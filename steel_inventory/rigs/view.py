"""One camera's picture of a place, and what was made of it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from steel_inventory.domain.bars import BarCount
from steel_inventory.domain.classification import Classification
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.frames import Frame
from steel_inventory.perception.quality.gate import Verdict, equalise


@dataclass(frozen=True)
class View:
    camera: str
    frame: Frame  # as it was taken
    verdict: Verdict

    @cached_property
    def equalised(self) -> Frame:
        """The frame after the gate's histogram equalisation, if it needed any."""
        return (
            replace(self.frame, color=equalise(self.frame.color))
            if self.verdict.needs_equalising
            else self.frame
        )


@dataclass(frozen=True)
class Task:
    """What to do with a view besides classifying it."""

    area: CountingArea | None = None  # count the bars in it
    focus: tuple[float, float] | None = (
        None  # look only at this part of the width: the rest shows other items
    )


@dataclass(frozen=True)
class Finding:
    """A view with the models' answers. A rig asks neither about a view that the gate rejected."""

    view: View
    classification: Classification | None = None
    bars: BarCount | None = None
    task: Task = field(default_factory=Task)
