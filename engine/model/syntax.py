"""The syntax tree of the model language."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from engine.errors import InputError

MODEL_FIELD = "options.model"
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


@dataclass(frozen=True)
class Number:
    value: float  # never negative: -2 is Unary("-", Number(2))


@dataclass(frozen=True)
class Text:
    value: str


@dataclass(frozen=True)
class Name:
    name: str


@dataclass(frozen=True)
class Index:
    """`name[column]`: one value for each distinct label of a column."""

    name: str
    column: str


@dataclass(frozen=True)
class Member:
    """`name["label"]`: the value for one label."""

    name: str
    label: str


@dataclass(frozen=True)
class Call:
    name: str
    arguments: tuple[Expression, ...] = ()
    keywords: tuple[tuple[str, Expression], ...] = ()


@dataclass(frozen=True)
class Unary:
    operator: str  # always "-"
    operand: Expression


@dataclass(frozen=True)
class Binary:
    operator: str  # + - * / ^ or one of COMPARISONS
    left: Expression
    right: Expression


Expression = Number | Text | Name | Index | Member | Call | Unary | Binary


@dataclass(frozen=True)
class Statement:
    target: Name | Index
    expression: Expression
    line: int  # from 1


@dataclass(frozen=True)
class Definition(Statement):
    """`name = expression`"""


@dataclass(frozen=True)
class Distributed(Statement):
    """`name ~ distribution`"""


def children(expression: Expression) -> tuple[Expression, ...]:
    match expression:
        case Call(_, arguments, keywords):
            return (*arguments, *(value for _, value in keywords))
        case Unary(_, operand):
            return (operand,)
        case Binary(_, left, right):
            return (left, right)
    return ()


def walk(expression: Expression) -> Iterator[Expression]:
    """The expression and everything inside it, in reading order."""
    waiting = [expression]
    while waiting:
        yield (current := waiting.pop())
        waiting.extend(reversed(children(current)))


def error_at(line: int, message: str, *, column: str = "", row: int | None = None) -> InputError:
    return InputError(f"Model line {line}: {message}", field=MODEL_FIELD, line=line, column=column, row=row)
