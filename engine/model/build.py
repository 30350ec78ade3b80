"""Model text and a table to a checked `Model`."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from graphlib import CycleError, TopologicalSorter

from engine.errors import suggestion
from engine.formulas.syntax import (
    Definition,
    Distributed,
    Expression,
    Index,
    Member,
    Name,
    Statement,
    children,
    error_at,
    walk,
)
from engine.model.builder import Builder
from engine.model.correlation import Correlation, read_correlations
from engine.model.data import ModelData, on_line
from engine.model.formulas import Scope, compared_as_text
from engine.model.model import Model, Reported
from engine.model.parser import parse_model
from engine.tables.table import Table


def build_model(text: str, table: Table | None) -> Model:
    statements = parse_model(text)
    table = Table.from_columns({}) if table is None else table
    makers, observed = _roles(statements, table)
    correlations = read_correlations(makers)
    order = _in_order(makers, correlations)
    _check_purpose(makers, observed, table)
    scope = Scope(_read_data(statements, table), {made.target.name: made for made in order}, correlations)
    builder = Builder(statements, scope)
    for statement in order:
        with on_line(statement.line):
            builder.make(statement)
    observations = []
    for statement in observed:
        with on_line(statement.line):
            observations.append(builder.observe(statement))
    reported = tuple(sorted(builder.reported, key=lambda quantity: quantity.line))
    _check_names(reported)
    return Model(text, statements, scope, tuple(builder.latents), tuple(observations), reported, builder.row_formulas)


def _roles(statements: Sequence[Statement], table: Table) -> tuple[dict[str, Statement], list[Statement]]:
    """The statement that makes each name, and the statements that say how data arose."""
    firsts: dict[tuple[str, type], Statement] = {}
    for statement in statements:
        name = statement.target.name
        first = firsts.setdefault((name, type(statement)), statement)
        if first is not statement:
            raise error_at(statement.line, f'"{name}" is already described on line {first.line}. Remove or rename one.')
        if name in table.names and (isinstance(statement, Definition) or isinstance(statement.target, Index)):
            hint = f' If the column is what was observed, write "{name} ~".' if type(statement) is Distributed else ""
            raise error_at(statement.line, f'"{name}" is already the name of a column. Choose another name.{hint}')
    data = {*table.names, *(statement.target.name for statement in statements if isinstance(statement, Definition))}
    observed: list[Statement] = [s for s in statements if isinstance(s, Distributed) and s.target.name in data]
    lines = {statement.line for statement in observed}
    return {statement.target.name: statement for statement in statements if statement.line not in lines}, observed


def _names(expression: Expression) -> list[str]:
    return [part.name for part in walk(expression) if isinstance(part, Name | Index | Member)]


def _needs(statement: Statement, correlations: dict[str, Correlation]) -> list[str]:
    """A correlation comes before the unknowns that it names, and each of those after the last."""
    name = statement.target.name
    if not (correlation := correlations.get(name)):
        return _names(statement.expression)
    if name == correlation.name:
        return _names(correlation.shape)
    return [*_names(statement.expression), correlation.name, *correlation.before(name)]


def _in_order(makers: dict[str, Statement], correlations: dict[str, Correlation]) -> list[Statement]:
    needs = {name: [used for used in _needs(made, correlations) if used in makers] for name, made in makers.items()}
    try:
        return [makers[name] for name in TopologicalSorter(needs).static_order()]
    except CycleError as error:
        circle = [f'"{name}"' for name in reversed(error.args[1])]
        rest = "itself" if len(circle) == 2 else ", which depends on ".join(circle[1:12])
        line = makers[error.args[1][0]].line
        remedy = "Break the circle: one of them must do without the rest."
        raise error_at(line, f"{circle[0]} depends on {rest}. {remedy}") from None


def _check_purpose(makers: dict[str, Statement], observed: list[Statement], table: Table) -> None:
    unknowns = [statement for statement in makers.values() if isinstance(statement, Distributed)]
    if not unknowns:
        line = observed[0].line if observed else 1
        names = [part.name for made in observed for part in walk(made.expression) if isinstance(part, Name)]
        name = next((name for name in names if name not in makers and name not in table.names), "rate")
        raise error_at(line, f'The model has no unknown. Add a line such as "{name} ~ Normal(0, 1)".')
    if table.rows and not observed:

        def likeness(statement: Statement) -> float:
            name = statement.target.name.casefold()[:100]
            return max(SequenceMatcher(None, name, column.casefold()).ratio() for column in table.names[:200])

        closest = max(reversed(unknowns[-50:]), key=likeness)
        suspect = closest if likeness(closest) >= 0.6 else unknowns[-1]
        raise error_at(
            suspect.line,
            f'No line says how the data arose: "{suspect.target.name}" is not a column, so it counts as an unknown. '
            f'A column must stand before "~". {suggestion(suspect.target.name, table.names)}',
        )


def _check_names(reported: Sequence[Reported]) -> None:
    seen: set[str] = set()
    for quantity in reported:
        if clash := seen.intersection(quantity.members):
            raise error_at(quantity.line, f'Two quantities would be called "{clash.pop()}". Rename one.')
        seen.update(quantity.members)


def _read_data(statements: Sequence[Statement], table: Table) -> ModelData:
    uses: dict[bool, dict[str, int]] = {False: {}, True: {}}
    for statement in statements:
        with on_line(statement.line):
            for name, as_labels in (*_mentions(statement.target, table), *_mentions(statement.expression, table)):
                if name in table.names:
                    uses[as_labels].setdefault(name, statement.line)
    return ModelData.complete(table, uses[False], uses[True])


def _mentions(expression: Expression, table: Table) -> Iterator[tuple[str, bool]]:
    """Each name that may be a column, and whether it is read as labels."""
    waiting = [expression]
    while waiting:
        part = waiting.pop()
        if columns := compared_as_text(part, table):
            yield from ((column, True) for column in columns)
        elif isinstance(part, Name | Index):
            yield (part.name, False) if isinstance(part, Name) else (part.column, True)
        else:
            waiting += children(part)
