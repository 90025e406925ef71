"""Nobody overwrites another's count unawares: every write says how much of the ledger its author had seen."""

from collections import Counter

from sqlalchemy import Connection

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import LOOKS, Inspection
from steel_inventory.domain.status import Status
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS, SAVED_BY_PEOPLE, Entry


class AlreadySettled(InputError):
    """Someone else changed it after this person had opened it."""

    def __init__(self, message: str, **now_seen: int) -> None:
        """`now_seen` is what a write must carry to go through, once its author has read the message."""
        super().__init__(message)
        self.now_seen = now_seen


class FormAlreadyUsed(AlreadySettled):
    """It arrived, though its author may not have heard so, and has now come again with other contents."""


def refuse_if_settled_meanwhile(connection: Connection, entry: Entry, revision: int) -> None:
    if entry.revision != revision:
        message = f"{entry.settled_by} has settled this meanwhile, as {in_words(entry)}"
        raise AlreadySettled(message, revision=entry.revision)


def refuse_if_counted_meanwhile(connection: Connection, said: Inspection, seen_ns: int | None) -> None:
    """`seen_ns` is `entries.last_saved_ns` from when the person's page was made. A command has none."""
    if seen_ns is None or said.kind not in LOOKS:
        return
    since = COLUMNS.status.in_(SAVED_BY_PEOPLE), COLUMNS.entered_ns > seen_ns, COLUMNS.id != said.id
    meanwhile = entries.find(connection, COLUMNS.location == said.location, COLUMNS.kind.in_(LOOKS), *since)
    if rivals := [other for other in meanwhile if other.is_by_a_person and _are_rivals(said, other)]:
        counts = ", and ".join(f"{other.settled_by} has counted {in_words(other)}" for other in rivals)
        latest_ns = max(other.entered_ns for other in meanwhile)
        raise AlreadySettled(f"{counts} at {said.location} meanwhile", seen=latest_ns)


def _pieces_by_code(said: Inspection) -> dict[str | None, int]:
    pieces = Counter[str | None]()
    for observation in said.observations:
        pieces[observation.code] += observation.count or 0
    return dict(pieces)


def _are_rivals(said: Inspection, other: Inspection) -> bool:
    """Two counts that agree are none, unless one is a further bundle: it may be the same one again."""
    ours, theirs = _pieces_by_code(said), _pieces_by_code(other)
    if not (ours and theirs):
        return any(ours.values()) or any(theirs.values())
    added = {observation.code for observation in said.observations if observation.adds_to}
    return any(ours[code] != theirs[code] or code in added for code in ours.keys() & theirs.keys())


def in_words(entry: Entry) -> str:
    if entry.status is Status.VOID:
        return "void"
    return " and ".join(f"{pieces} {code}" for code, pieces in _pieces_by_code(entry).items()) or "nothing"
