"""Runs a table's steps in order, as far as they work."""

from collections.abc import Sequence
from dataclasses import replace

from engine.errors import InputError
from engine.tables.derived import rows_of
from engine.tables.notation import AmbiguityError
from engine.tables.steps.step import Step
from engine.tables.table import Replay, Stage, Table

PREVIEW_ROWS = 20_000


def replayed(table: Table, known: Sequence[Stage] = ()) -> Replay:
    """`known` are its first stages, if those were worked out before."""
    stages = list(known) or [Stage(_source_rows(table))]
    for step in table.steps[len(stages) - 1 :]:
        try:
            stages.append(step.apply(stages[-1].table))
        except InputError as error:
            return Replay(tuple(stages), _at_step(error, table, len(stages), step))
    return Replay(tuple(stages))


def preview(table: Table, step: Step, at: int | None = None, rows: int = PREVIEW_ROWS) -> Stage:
    """What a step would give on the first rows, at the end or in place of the step `at`. It raises if that fails.

    If the table has more rows than were tried, the outcome says so.
    """
    before = table.with_steps(table.steps[:at]).result if at is not None else table.result
    if before.rows <= rows:
        return step.apply(_source_rows(before))
    stage = step.apply(_source_rows(before.take(range(rows))))
    return stage._replace(outcome=f"In the first {rows:,} rows: {stage.outcome}")


def _source_rows(table: Table) -> Table:
    contents = table.contents if table.order is None else rows_of(table.contents, table.order)
    return replace(table, contents=contents, order=None, steps=())


def _at_step(error: InputError, table: Table, number: int, step: Step) -> InputError:
    """The same kind of error, so that the window can still ask how a cell is to be read."""
    owner = f' of "{table.name}"' if table.name else ""
    error.message = f"Step {number}{owner} ({step.title}): {error.message}"
    error.args = (error.message,)
    if not isinstance(error, AmbiguityError):
        error.field = "data"
    return error
