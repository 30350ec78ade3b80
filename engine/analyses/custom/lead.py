"""Which of a model's quantities its author most likely wants to hear about."""

from collections.abc import Iterator, Sequence

from engine.formulas.syntax import (
    Binary,
    Call,
    Definition,
    Expression,
    Index,
    Member,
    Name,
    NumberLiteral,
    Statement,
    children,
    walk,
)
from engine.model.lags import is_lag
from engine.model.lines import Reported
from engine.model.model import Model

_STANDARD = Call("Normal", (NumberLiteral(0), NumberLiteral(1)))


def _names(expression: Expression) -> set[str]:
    return {part.name for part in walk(expression) if isinstance(part, Name | Index | Member)}


def _informed(model: Model, statements: Sequence[Statement]) -> set[str]:
    """The names that a chain of lines ties to an observation. Constants tie nothing."""
    varying = {each.name for each in model.reported if not each.node.constant}
    varying |= {*model.row_definitions, *model.observed}
    ties = [({line.target.name} | _names(line.expression)) & varying for line in statements]
    informed = set(model.observed or varying)
    while joining := [tie for tie in ties if tie & informed and not tie <= informed]:
        informed = informed.union(*joining)
    return informed


def _beside_a_column(model: Model, expression: Expression) -> Iterator[str]:
    """The names that are multiplied by a column or a lag, or compared with one: slopes and switch points."""
    for part in walk(expression):
        if isinstance(part, Binary) and part.operator not in ("+", "-"):
            for side, other in (children(part), reversed(children(part))):
                of_columns = _names(other) and _names(other) <= {*model.columns, "row"}
                if isinstance(side, Name | Index) and (of_columns or any(map(is_lag, walk(other)))):
                    yield side.name if isinstance(side, Name) else _centre(model, side.name)


def _centre(model: Model, family: str) -> str:
    """The unknown about which the members of a family vary, if there is one."""
    for line in model.statements:
        match line.expression:
            case Call("Normal", (Name(centre), *_)) if line.target.name == family:
                return centre
    return ""


def _z_scores(statements: Sequence[Statement]) -> set[str]:
    """Standard normal families that are multiplied by a spread, as in a hierarchy written by hand."""
    parts = (part for line in statements for part in walk(line.expression))
    factors = (side for part in parts if isinstance(part, Binary) and part.operator == "*" for side in children(part))
    standard = {line.target.name for line in statements if line.expression == _STANDARD}
    return standard & {factor.name for factor in factors if isinstance(factor, Index)}


def by_interest(model: Model, statements: Sequence[Statement]) -> list[Reported]:
    """All that are not constant, the most interesting first.

    That is a result which was worked out only to be reported, the last of them first; then a forecast of empty rows;
    then a slope or a switch point; then the last indexed quantity; then a level, a spread and z-scores.
    What the data say nothing about comes last.
    """
    informed = _informed(model, statements)
    used = set().union(*(_names(line.expression) for line in statements))
    results = {line.target.name for line in statements if isinstance(line, Definition)} - used
    slopes = {name for line in statements for name in _beside_a_column(model, line.expression)}
    scores = _z_scores(statements)

    def rank(quantity: Reported) -> tuple[bool, int, int]:
        unused = quantity.name not in informed
        if quantity.name in results:
            return unused, 0, -quantity.line
        if quantity.name in model.observed:
            return unused, 0, 0
        if quantity.name in slopes:
            return unused, 1, quantity.line
        if quantity.labels is not None:
            return unused, 5 if quantity.name in scores else 2, -quantity.line
        return unused, 4 if quantity.node.range == (0, float("inf")) else 3, quantity.line

    return sorted((each for each in model.reported if not (each.node.constant or each.serves)), key=rank)
