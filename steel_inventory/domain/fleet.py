"""What a rig says of itself."""

from dataclasses import dataclass

from steel_inventory.domain.status import Word


class ModelKind(Word):
    COUNTER = "counter"
    CLASSIFIER = "classifier"
    PIECES = "pieces"


@dataclass(frozen=True)
class ModelInUse:
    kind: ModelKind
    hash: str = ""
    is_released: bool = False  # otherwise it is the shipped model, or the one that the rig file names
    loading: str = ""  # the hash of the next, so that one which kills its node is not tried at once again
    refused: str = ""  # the hash of a released model that could not be used
    problem: str = ""  # why not


@dataclass(frozen=True)
class RigReport:
    rig: str
    kind: str
    lacking: dict[str, str]  # the parts that cannot work, and why
    problems: tuple[str, ...] = ()  # what goes wrong beside the work, such as forwarding
    waiting: int = 0  # records to forward
    models: tuple[ModelInUse, ...] = ()
    takes_releases: bool = True
    references: int = 0
    is_inspecting: bool = False
    has_stopped: bool = False
    sent_ns: int = 0  # by the rig's own clock
