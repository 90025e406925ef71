"""A second photo of a location may be a recount, or its next bundle. Only the person knows which."""

from collections.abc import Mapping
from dataclasses import replace

from sqlalchemy import Connection

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import LOOKS, Inspection, Kind
from steel_inventory.domain.observation import Observation
from steel_inventory.domain.status import Status, Word
from steel_inventory.ledger.reconciliation.looks import SAME_COUNT_WITHIN_NS
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS, Entry


class EarlierCount(Word):
    ASK = "ask"
    REPLACE = "replace"
    ADD = "add"


class CountedAlready(InputError):
    """The person must say whether the photo replaces the earlier count, or adds to it."""

    def __init__(self, message: str, location: str, code: str, seen_ns: int) -> None:
        super().__init__(message)
        self.location, self.code, self.seen_ns = location, code, seen_ns


Answers = Mapping[tuple[str, str], EarlierCount]  # by location and code


def with_counts_joined(
    connection: Connection, before: Entry, after: Inspection, usual: EarlierCount, answers: Answers
) -> Inspection:
    """Each observation stays in its count. One that is new to its item and place may join another."""
    was_there = before.status in (Status.CONFIRMED, Status.VOID) and before.location == after.location
    earlier_links = {each.code: each.adds_to for each in before.observations if was_there and each.code}

    def joined(observation: Observation) -> Observation:
        if observation.code in earlier_links:
            return replace(observation, adds_to=earlier_links[observation.code])
        choice = answers.get((after.location, observation.code or ""), usual)
        adds_to = _count_to_join(connection, after, observation, choice) if after.kind is Kind.PHOTO else ""
        return replace(observation, adds_to=adds_to)

    return replace(after, observations=tuple(map(joined, after.observations)))


def _count_to_join(
    connection: Connection, photo: Inspection, bundle: Observation, choice: EarlierCount
) -> str:
    recent = entries.find(
        connection,
        COLUMNS.location == photo.location,
        COLUMNS.stamp_ns > photo.stamp_ns - SAME_COUNT_WITHIN_NS,
        COLUMNS.kind.in_(LOOKS),
        COLUMNS.status == Status.CONFIRMED,
        COLUMNS.id != photo.id,
    )
    same_item = [(look, each) for look in recent for each in look.observations if each.code == bundle.code]
    if not same_item or not bundle.count:
        return ""
    latest, its_bundle = same_item[-1]
    first_record = its_bundle.adds_to or latest.id
    so_far = sum(each.count or 0 for look, each in same_item if (each.adds_to or look.id) == first_record)
    said = f"{latest.settled_by} has counted {so_far} {bundle.code} at {photo.location}"
    is_one_visit = latest.stamp_ns - photo.stamp_ns < SAME_COUNT_WITHIN_NS
    if latest.stamp_ns > photo.stamp_ns and (choice is EarlierCount.REPLACE or not is_one_visit):
        raise InputError(f"{said} since this photo was taken; correct that count, or take a new photo")
    if choice is EarlierCount.ASK:
        question = f"{said}; choose whether this photo replaces that count or adds to it (--add)"
        raise CountedAlready(question, photo.location, bundle.code or "", entries.last_saved_ns(connection))
    return first_record if choice is EarlierCount.ADD else ""
