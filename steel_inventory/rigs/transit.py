"""An item on its way through a gateway, as either kind of belt watcher sees it."""

from dataclasses import dataclass, field
from typing import Literal

from steel_inventory.domain.reasons.base import Reason

Travel = Literal["forward", "backward", "unclear", "backed_out"]


@dataclass(eq=False)
class Transit:
    in_position: bool = False  # under the cameras now
    focus: tuple[float, ...] = ()  # its own part of the picture's width, if others are in view
    doubts: list[Reason] = field(default_factory=list)
    travel: Travel | None = None  # set when it has gone

    def doubt(self, reason: Reason) -> None:
        if reason not in self.doubts:
            self.doubts.append(reason)
