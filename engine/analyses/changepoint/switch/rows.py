"""The rows of a single switch point, in time order."""

from dataclasses import dataclass

import numpy as np

from engine.bases.series.inputs import KIND, timed_rows
from engine.bases.series.times import Times
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.exact.changes.conjugate import SwitchSeries
from engine.observations.observed import Observed
from engine.tables.row_caches import row_cache


@dataclass(frozen=True, eq=False)
class ObservedSeries:
    """In time order."""

    series: SwitchSeries
    times: Times
    skipped: int
    note: str  # how the cells were read, where that needs saying


def read_series(recipe: Recipe) -> ObservedSeries:
    return _in_order(*timed_rows(recipe), KIND.read(recipe))


@row_cache(maxsize=4)
def _in_order(observed: Observed, times: Times, kind: str) -> ObservedSeries:
    order = np.argsort(times.values, kind="stable")
    times = times.take(order)
    cuts = np.flatnonzero(np.diff(times.values)) + 1  # no change can fall between rows of the same time
    if len(order) < 2:
        found = "only 1 complete row" if len(order) else "no complete row"
        raise InputError(f"There is {found}, which is too few for a change. Enter at least 2 rows.", field="table")
    if not len(cuts):
        message = f"Every row has the same time, {times.name(0)}. Choose a column that tells the rows apart, or none."
        raise InputError(message, field="columns.time")
    series = SwitchSeries(observed.values[order], observed.sizes[order], cuts)
    if not np.minimum(*series.sides(series.sizes)).any():
        what = "trials" if kind == "rate" else "exposure"
        raise InputError(f"Too few rows have any {what}. A change needs some at 2 different times.", field="table")
    return ObservedSeries(series, times, observed.rows.skipped, observed.note)
