"""What the forms for counts have in common: rows of items, the moment, and the questions that come back."""

import json
import time
import uuid
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from flask import Blueprint, render_template, request
from pydantic import Json

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.validation import StrictModel, validated
from steel_inventory.domain.values import tidy
from steel_inventory.ledger.reconciliation.concurrent_edits import AlreadySettled, FormAlreadyUsed
from steel_inventory.ledger.reconciliation.further_bundles import Answers, CountedAlready, EarlierCount
from steel_inventory.web.context import as_whole_number, whole_number


@dataclass(frozen=True)
class Row:
    item: str
    pieces: int | None
    location: str

    @property
    def is_untouched(self) -> bool:
        """A spare row, or one that the page offered for an item which the person did not count."""
        return self.pieces is None and self.item in ("", *request.form.getlist("offered"))


class _Answered(StrictModel):
    answers: Json[list[tuple[str, str, EarlierCount]]]


def rows() -> list[Row]:
    columns = (request.form.getlist(name) for name in ("item", "quantity", "row_location"))
    return [
        Row(tidy(item), as_whole_number("quantity", quantity), tidy(location))
        for item, quantity, location in zip_longest(*columns, fillvalue="")
    ]


def seen_ns() -> int | None:
    text = request.form.get("seen", "")
    if text and not (text.isascii() and text.isdigit() and int(text[:20]) < 2**63):
        raise InputError("this form is damaged; reload the page")
    return int(text) if text else None


def said_at_ns() -> int:
    """When the person first tried to send the form. It may have waited for the network since."""
    return time.time_ns() - (whole_number("waited_ms") or 0) * 10**6


def answers() -> Answers:
    given = validated(_Answered, {"answers": request.form.get("answers") or "[]"}, "form")
    return {(location, code): choice for location, code, choice in given.answers}


def ask_questions_in(pages: Blueprint) -> None:
    """A refusal that the person can overrule comes with buttons, each of which sets some fields."""
    pages.register_error_handler(AlreadySettled, _ask_whether_to_overrule)
    pages.register_error_handler(CountedAlready, _ask_whether_it_adds)


def _ask_whether_to_overrule(error: AlreadySettled) -> Any:
    if isinstance(error, FormAlreadyUsed):
        return _question(error, {"Save this as well": {"id": str(uuid.uuid4())}})
    fields = {name: str(value) for name, value in error.now_seen.items()}
    return _question(error, {"Save mine anyway": fields} if fields else {})


def _ask_whether_it_adds(error: CountedAlready) -> Any:
    def fields(choice: EarlierCount) -> dict[str, str]:
        answered = {**answers(), (error.location, error.code): choice}
        listed = [[*asked, answer] for asked, answer in answered.items()]
        return {"answers": json.dumps(listed), "seen": str(error.seen_ns)}

    choices = {"Add this bundle": EarlierCount.ADD, "Replace that count": EarlierCount.REPLACE}
    return _question(error, {label: fields(choice) for label, choice in choices.items()})


def _question(error: InputError, choices: dict[str, dict[str, str]]) -> Any:
    if request.accept_mimetypes.best != "application/json":
        return render_template("error.html", message=str(error)), 409
    return {"error": str(error), "choices": list(choices.items())}, 409
