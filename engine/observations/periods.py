"""The periods into which dated rows fall: days, or their own times where they span only a few days."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from engine.contract.roles import Roles
from engine.errors import InputError
from engine.figures.marks import Values
from engine.observations.observed import Observed
from engine.tables.notation import folded
from engine.tables.row_caches import row_cache
from engine.tables.table import Table
from engine.wording.dates import SECONDS_A_DAY

FEWEST_PERIODS = 8
_MOST_LOOKED_AT = 60  # columns
_SPACINGS = {"day": [1], "week": [7], "month": [28, 29, 30, 31], "year": [365, 366]}  # in days
_TIME = re.compile(r"year|yr|quarter|month|week|day|period|time|t")


class Periods(NamedTuple):
    """`codes` gives each row's place among `starts`, which rise and are in seconds since 1970."""

    codes: np.ndarray
    starts: Values
    has_undated: bool = False

    @property
    def dated(self) -> int:
        """How many of the periods are real ones."""
        return len(self.starts) - self.has_undated


def dates_by_default(table: Table) -> str:
    """The column that dates the rows where none is stated: one called "date", or else the only column of dates."""
    named = zip(table.names[:_MOST_LOOKED_AT], table.contents, strict=False)
    dated = [name for name, contents in named if contents.likely_kind() == "date"]
    dated = [name for name in dated if folded(name) == "date"] or dated
    return dated[0] if len(dated) == 1 else ""


@row_cache(maxsize=2)
def row_times(roles: Roles) -> Values | None:
    """In seconds, for every row of the table: from the role "date", or else from the default column."""
    try:
        if "date" in roles.names:
            column = roles.column("date")
        elif name := dates_by_default(roles.table):
            column = roles.table.column(name)
        else:
            return None
        dates = column.dates()
    except InputError:  # History reports a fault in the dates; the rows themselves are still usable
        return None
    times = dates.view(np.int64).astype(float)
    times[np.isnat(dates)] = np.nan
    return times


def spacing_of(times: Values) -> str | None:
    """What one row covers, if dates are mostly a day, a week, a month or a year apart and none is repeated."""
    days = np.diff(np.sort(times[~np.isnan(times)])) / SECONDS_A_DAY
    if not (len(days) and days.all()):
        return None
    return next((name for name, gaps in _SPACINGS.items() if np.isin(days, gaps).mean() > 0.7), None)


def numbered_times(roles: Roles, taken: Collection[str]) -> Values | None:
    """For rows with no dates: the numbers of the role "date", or else of a column such as "year" that is not taken."""
    table = roles.table
    named = [name for name in table.names if _TIME.fullmatch(folded(name)) and name not in taken]
    name = roles.names.get("date", next(iter(named), ""))
    try:
        return table.column(str(name)).numbers() if name else None
    except InputError:
        return None


@row_cache(maxsize=1)
def periods_of(observed: Observed, fewest: int = FEWEST_PERIODS) -> Periods | None:
    """None unless the rows fall in enough periods. A few undated rows make one period, after the last."""
    times = row_times(observed.roles) if observed.roles else None
    return None if times is None else periods_in(times[observed.rows.used], fewest)


def periods_in(times: Values, fewest: int) -> Periods | None:
    """The same from the rows' times, which it overwrites where they are missing."""
    if not len(times):
        return None
    undated = np.isnan(times)
    if np.count_nonzero(undated) / len(times) > 0.1:
        return None
    if has_undated := bool(undated.any()):
        times[undated] = np.nanmax(times) + SECONDS_A_DAY
    days = times.astype(np.int64)
    days //= int(SECONDS_A_DAY)
    first = days.min()
    days -= first
    present = np.zeros(days.max() + 1, bool)
    present[days] = True
    if np.count_nonzero(present) >= fewest:
        codes = days if present.all() else (np.cumsum(present) - 1)[days]
        return Periods(codes, (first + np.flatnonzero(present)) * float(SECONDS_A_DAY), has_undated)
    starts, codes = np.unique(times, return_inverse=True)
    return Periods(codes, starts, has_undated) if len(starts) >= fewest else None
