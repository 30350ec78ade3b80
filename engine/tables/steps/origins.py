"""Where a cell or a column of a table's result came from."""

import numpy as np

from engine.tables.derived import Picked
from engine.tables.notation import folded
from engine.tables.steps.compute import Compute
from engine.tables.table import Table


def source_cell(table: Table, row: int, place: int) -> tuple[int, int] | None:
    """The row and column among the source rows of a cell of `table.reached`. None if a step made or brought it."""
    if not table.steps:
        return row, place
    contents = table.reached.contents[place]
    if isinstance(contents, Picked):
        row = int(contents.rows[row])
        contents = contents.base
    if row < 0 or contents not in table.contents:
        return None
    if table.order is not None:
        row = int(np.argmax(table.order == row))
    return row, table.contents.index(contents)


def computing_step(table: Table, name: str) -> tuple[int, Compute, str] | None:
    """The last step with a formula for this column: its place, itself, and the name as it has it."""
    for at, step in reversed(list(enumerate(table.steps))):
        if isinstance(step, Compute):
            for own in step.columns:
                if folded(own) == folded(name):
                    return at, step, own
    return None
