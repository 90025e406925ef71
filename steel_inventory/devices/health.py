"""How a device is doing, for diagnostics and `doctor`."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Health:
    level: Literal["ok", "warning", "error"] = "ok"
    message: str = "ready"
    values: dict[str, object] = field(default_factory=dict)
    starting: bool = False  # not at fault, but not yet at work

    @property
    def is_working(self) -> bool:
        return self.level != "error" and not self.starting
