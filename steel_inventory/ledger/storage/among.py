"""Any number of values in one statement on either database."""

import json
from collections.abc import Iterable
from typing import Any, ClassVar

from sqlalchemy import ARRAY, Boolean, ColumnElement, Subquery, Text, TypeDecorator, column, literal, select
from sqlalchemy.engine import Dialect
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import TypeEngine


def among(searched: ColumnElement[Any], texts: Iterable[str]) -> ColumnElement[bool]:
    """`in_` takes a parameter for each value, and a statement may have only so many."""
    return _Among(searched, literal(sorted(texts), _Texts())).as_comparison(1, 2)


def each_of(texts: Iterable[str]) -> Subquery:
    """A table with one column, `value`."""
    return select(column("value", Text)).select_from(_EachOf(literal(sorted(texts), _Texts()))).subquery()


class _EachOf(FunctionElement[str]):
    inherit_cache = True


class _Among(FunctionElement[bool]):
    type: ClassVar = Boolean()  # type: ignore[misc]
    inherit_cache = True


class _Texts(TypeDecorator[list[str]]):
    impl, cache_ok = Text, True

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        return Text() if dialect.name == "sqlite" else ARRAY(Text)

    def process_bind_param(self, value: list[str] | None, dialect: Dialect) -> Any:
        return json.dumps(value) if dialect.name == "sqlite" else value


@compiles(_EachOf)
def _of_array(element: _EachOf, compiler: SQLCompiler, **options: Any) -> str:
    return f"unnest({compiler.process(element.clauses, **options)}) AS value"


@compiles(_EachOf, "sqlite")
def _of_json(element: _EachOf, compiler: SQLCompiler, **options: Any) -> str:
    return f"json_each({compiler.process(element.clauses, **options)})"


@compiles(_Among)
def _in_array(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    searched, texts = (compiler.process(each, **options) for each in element.clauses)
    return f"{searched} = ANY({texts})"


@compiles(_Among, "sqlite")
def _in_json(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    searched, texts = (compiler.process(each, **options) for each in element.clauses)
    return f"{searched} IN (SELECT value FROM json_each({texts}))"
