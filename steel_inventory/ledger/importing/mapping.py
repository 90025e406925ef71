"""What a file's columns and words mean: the questions about it, and people's answers.

An answer is a key and a value, as `--map KEY=VALUE` gives it. A role such as `quantity` takes a column; in a
workbook of several tables the key may name the sheet, as in `Hall B!quantity`.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.values import tidy
from steel_inventory.ledger.importing.words import plain

DECIMAL, ENCODING = "decimal", "encoding"
UNIT_WORD, SHEET, ROW = "unit:", "sheet:", "row:"
NONE, SKIP, READ = "none", "skip", "read"
AUTO = "auto"  # takes back a kept answer
_SHOWN, _NAMED = 10, 5


@dataclass(frozen=True)
class Question:
    key: str
    text: str
    choices: tuple[str, ...]

    @property
    def with_option(self) -> str:
        if self.key in (DECIMAL, ENCODING):
            return f"{self.text} (--{self.key})"
        return f"{self.text} (--map '{self.key}=…' with one of: {', '.join(self.choices)})"


def without_options(message: str) -> str:
    """For the page and the API, which have their own ways to answer."""
    return re.sub(r" \(--.*\)$", "", message, flags=re.MULTILINE)


class NotImported(InputError):
    def __init__(self, message: str, questions: list[Question]) -> None:
        super().__init__(message)
        self.questions = questions


class Unanswered(Exception):
    def __init__(self, question: Question) -> None:
        self.question = question


@dataclass(frozen=True)
class KeptMapping:
    """The answers that were given for an export with these headers."""

    headers: tuple[str, ...]
    answers: Mapping[str, str]


class Answers:
    def __init__(self, given: Mapping[str, str], kept: Mapping[str, str] | None = None) -> None:
        replaced = set(map(_comparable, given))
        self.given = {key: value for key, value in given.items() if value != AUTO}
        self.kept = {key: value for key, value in (kept or {}).items() if _comparable(key) not in replaced}
        self.merged = self.kept | self.given
        self._lookups = [
            {_comparable(key): value for key, value in answers.items()} for answers in (self.given, self.kept)
        ]

    def to(self, *keys: str) -> str | None:
        """The answer to the first of these keys that has one."""
        for answers in self._lookups:
            for key in map(_comparable, keys):
                if key in answers:
                    return answers[key]
        return None

    def check(self, roles: Collection[str]) -> None:
        for key, value in self.given.items():
            if key == DECIMAL and value not in (".", ","):
                raise InputError(f"the decimal mark is '.' or ',', not '{value}'")
            if key.startswith((SHEET, ROW)) and value not in (SKIP, READ):
                raise InputError(f"'{key}' takes {SKIP} or {READ}, not '{value}'")
            is_about_a_column = key.rpartition("!")[2] in roles
            if not (
                is_about_a_column or key in (DECIMAL, ENCODING) or key.startswith((UNIT_WORD, SHEET, ROW))
            ):
                raise InputError(
                    f"the mapping has no '{key}'; it takes {', '.join(roles)}, unit:WORD, sheet:NAME and "
                    "row:TEXT"
                )


def answers_from(pairs: Iterable[str]) -> dict[str, str]:
    answers = {}
    for pair in pairs:
        key, equals, value = pair.rpartition("=")
        if not (equals and tidy(key) and tidy(value)):
            raise InputError(f"'{pair}' is not like quantity=Menge or unit:KAR=boxes")
        answers[tidy(key)] = tidy(value)
    return answers


def _comparable(key: str) -> str:
    return UNIT_WORD + plain(key.removeprefix(UNIT_WORD)) if key.startswith(UNIT_WORD) else key.casefold()


@dataclass(frozen=True)
class Skipped:
    where: str
    text: str
    why: str


@dataclass
class Remarks:
    """All that reading a file has to tell. A question or a fault stops the import."""

    questions: list[Question] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _asked: set[str] = field(default_factory=set, repr=False)

    def ask(self, question: Question, where: str = "") -> None:
        if question.key not in self._asked:
            self._asked.add(question.key)
            text = f"{where}: {question.text}" if where else question.text
            self.questions.append(Question(question.key, text, question.choices))

    @property
    def stop_the_import(self) -> bool:
        return bool(self.questions or self.faults)

    @property
    def with_skipped(self) -> list[str]:
        return [*self.notes, *(f"skipped {each.where} ({each.why}): {each.text}" for each in self.skipped)]

    def refuse_if_stopped(self) -> None:
        causes = [*(question.with_option for question in self.questions), *self.faults]
        if causes:
            more = [f"and {len(causes) - _SHOWN} more"] if len(causes) > _SHOWN else []
            raise NotImported("\n  ".join(["nothing was imported", *causes[:_SHOWN], *more]), self.questions)


def some(texts: Sequence[str]) -> str:
    return ", ".join(texts[:_NAMED]) + (f" and {len(texts) - _NAMED} more" if texts[_NAMED:] else "")
