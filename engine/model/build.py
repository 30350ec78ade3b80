"""Model text and a table to a checked `Model`."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import numpy as np

from engine.errors import suggestion
from engine.formulas.syntax import (
    Call,
    Definition,
    Distributed,
    Expression,
    Index,
    Name,
    Statement,
    children,
    error_at,
    walk,
)
from engine.model.builder import Builder
from engine.model.correlation import read_correlations
from engine.model.data import ModelData, on_line
from engine.model.formulas import Scope, compared_as_text
from engine.model.lags import is_lag, lags_in, read_lag
from engine.model.lines import Reported
from engine.model.model import Model
from engine.model.ordering import in_order
from engine.model.parser import parse_model
from engine.model.timed import TimedBuilder, TimedScope
from engine.model.timeline import ModelTimeline
from engine.tables.table import Table


def build_model(text: str, table: Table | None) -> Model:
    statements = parse_model(text)
    table = Table.from_columns({}) if table is None else table
    makers, observed = _roles(statements, table)
    correlations = read_correlations(makers)
    order = in_order(makers, correlations)
    _check_purpose(makers, observed, table)
    made = {statement.target.name: statement for group in order for statement in group}
    if any(lags_in(statement.expression) for statement in statements):
        timeline = ModelTimeline(list(made.values()), observed, table)
        data = _read_data(statements, table, timeline)
        builder: Builder = TimedBuilder(statements, TimedScope(data, made, correlations, timeline=timeline))
    else:
        builder = Builder(statements, Scope(_read_data(statements, table), made, correlations))
    builder.build(order, observed)
    reported = tuple(sorted(builder.reported, key=lambda quantity: quantity.line))
    _check_names(reported)
    lines = tuple(builder.latents), tuple(builder.observations)
    return Model(text, statements, builder.scope, *lines, reported, builder.row_formulas)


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


def _read_data(statements: Sequence[Statement], table: Table, timeline: ModelTimeline | None = None) -> ModelData:
    """The columns that the model names, in the rows where none that it needs is missing."""
    uses: dict[tuple[str, bool], int] = {}
    for statement in statements:
        with on_line(statement.line):
            for name, as_labels in (*_mentions(statement.target, table), *_mentions(statement.expression, table)):
                if name in table.names:
                    uses.setdefault((name, as_labels), statement.line)
    complete = np.ones(table.rows, bool)
    for (name, as_labels), line in uses.items():
        with on_line(line):
            column = table.column(name)
            present = column.labels().codes >= 0 if as_labels else ~np.isnan(column.numbers())
        if as_labels or not (timeline and timeline.may_be_empty(name)):
            complete &= present
    named = {name for name, _ in uses}
    places = np.flatnonzero(timeline.used(complete) if timeline else complete)
    return ModelData(table, places, tuple(name for name in table.names if name in named))


def _mentions(expression: Expression, table: Table) -> Iterator[tuple[str, bool]]:
    """Each name that may be a column, and whether it is read as labels."""
    waiting = [expression]
    while waiting:
        part = waiting.pop()
        if columns := compared_as_text(part, table):
            yield from ((column, True) for column in columns)
        elif isinstance(part, Name | Index):
            yield (part.name, False) if isinstance(part, Name) else (part.column, True)
        elif isinstance(part, Call) and is_lag(part):
            lag = read_lag(part)
            yield lag.by, True
            waiting += [lag.value] if lag.start is None else [lag.value, lag.start]
        else:
            waiting += children(part)
