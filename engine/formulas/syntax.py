"""The syntax tree of the model language."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from msgspec import Struct

from engine.errors import InputError

MODEL_FIELD = "options.model"
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
# Words that are parsed as calls, each with the arithmetic that does the same.
LOGIC = {"and": "(a < b) * (c < d)", "or": "max(a < b, c < d)", "not": "1 - (a < b)"}


class NumberLiteral(Struct, frozen=True):
    value: float  # never negative: -2 is Unary("-", Number(2))


class TextLiteral(Struct, frozen=True):
    value: str


class Name(Struct, frozen=True):
    name: str


class Index(Struct, frozen=True):
    """`name[column]`: one value for each distinct label of a column."""

    name: str
    column: str


class Member(Struct, frozen=True):
    """`name["label"]`: the value for one label."""

    name: str
    label: str


class Call(Struct, frozen=True):
    name: str
    arguments: tuple[Expression, ...] = ()
    keywords: tuple[tuple[str, Expression], ...] = ()


class Unary(Struct, frozen=True):
    operator: str  # always "-"
    operand: Expression


class Binary(Struct, frozen=True):
    operator: str  # + - * / ^ or one of COMPARISONS
    left: Expression
    right: Expression


Reference = TextLiteral | Name | Index | Member  # what has a value only where the formula is used
Expression = NumberLiteral | Reference | Call | Unary | Binary


class Statement(Struct, frozen=True):
    target: Name | Index
    expression: Expression
    line: int  # from 1


class Definition(Statement, frozen=True):
    """`name = expression`"""


class Distributed(Statement, frozen=True):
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


def names_in(expression: Expression) -> list[str]:
    return [part.name for part in walk(expression) if isinstance(part, Name)]


def substituted(expression: Expression, values: Mapping[str, float]) -> Expression:
    match expression:
        case Name(name) if name in values:
            return NumberLiteral(values[name]) if values[name] >= 0 else Unary("-", NumberLiteral(-values[name]))
        case Call(name, arguments, keywords):
            return Call(name, tuple(substituted(each, values) for each in arguments), keywords)
        case Unary(operator, operand):
            return Unary(operator, substituted(operand, values))
        case Binary(operator, left, right):
            return Binary(operator, substituted(left, values), substituted(right, values))
    return expression


def error_at(line: int, message: str, *, column: str = "", row: int | None = None) -> InputError:
    return InputError(f"Model line {line}: {message}", field=MODEL_FIELD, line=line, column=column, row=row)
