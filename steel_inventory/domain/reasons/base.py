"""What every reason has: a code, and the values that go with it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any


class Cause(Enum):
    """Each member is a code. Its value is the sentence for people, with a field for each of its values."""

    @property
    def code(self) -> str:
        return self.name.lower()

    def __call__(self, **values: Any) -> "Reason":
        """Values are texts, plain numbers, or lists of those, so that they survive JSON."""
        return Reason(self, values)


@dataclass(frozen=True)
class Reason:
    cause: Cause
    values: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def sentence(self) -> str:
        """For people. No code reads it."""
        shown = {name: _listed(value) for name, value in self.values.items()}
        return str(self.cause.value.format(**shown))


def has(reasons: Iterable[Reason], *causes: Cause) -> bool:
    return any(reason.cause in causes for reason in reasons)


def distinct(reasons: Iterable[Reason]) -> tuple[Reason, ...]:
    return tuple(dict.fromkeys(reasons))


def sentences(reasons: Iterable[Reason]) -> list[str]:
    return [reason.sentence for reason in reasons]


def _listed(value: Any) -> Any:
    return ", ".join(map(str, value)) if isinstance(value, list) else value
