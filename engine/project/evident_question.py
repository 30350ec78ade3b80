"""The analysis that a table's own shape calls for, where a plain average of its rows would miss the point."""

import numpy as np

from engine.contract.choices import UnchosenError
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.project.examples import starter
from engine.running.catalogue import analysis_named
from engine.running.sharing import observations_input, suits, with_table
from engine.tables.profile import amounts
from engine.tables.table import Table

_FEWEST_TRACKED = 10  # dates


def evident_analysis(table: Table) -> str | None:
    tests = {"experiment": _is_raw_experiment, "impact": _marks_a_start, "tracking": _is_series}
    for name, test in tests.items():
        blank = starter(name)
        given = observations_input(blank)
        if given is not None and suits(blank, table) and test(with_table(blank, given, table)):
            return name
    return None


def _is_raw_experiment(recipe: Recipe) -> bool:
    """It has users and their variants, and segments or earlier behaviour, which a comparison would leave unused."""
    columns = recipe.columns
    return bool(columns.get("unit") and (columns.get("segments") or columns.get("adjust_for")))


def _marks_a_start(recipe: Recipe) -> bool:
    """It has groups over time, and a column that switches on a date."""
    try:
        if recipe.columns.get("group"):
            analysis_named(recipe.analysis).check(recipe)
    except InputError as error:
        return isinstance(error, UnchosenError)
    return False


def _is_series(recipe: Recipe) -> bool:
    """It has only a date and a figure, and a row for each date."""
    table, time = recipe.observations, recipe.columns.get("time")
    if table is None or len(table.names) != 2 or not isinstance(time, str) or not table.has(time):
        return False
    dates = table.column(time)
    return dates.kind == "date" and len(np.unique(amounts(dates))) >= max(0.9 * table.rows, _FEWEST_TRACKED)
