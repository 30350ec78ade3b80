"""Two columns of dates that are a start and an end, and the step that turns them into a duration."""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from engine.formulas.parser import quote_name
from engine.tables.column import Column
from engine.tables.steps.compute import Compute
from engine.tables.table import Table

DAYS = "days lasted"
ENDED = "has ended"
_MOST_COLUMNS = 60  # that are looked at
_MOST_DATES = 5  # columns of dates that are paired
_IN_ORDER = 0.98  # of the rows that have both; the rest are taken for slips
_FEWEST_ROWS = 8  # fewer may be in order by luck


class DateSpan(NamedTuple):
    start: str
    end: str
    ongoing: int  # rows that have a start and no end

    @property
    def step(self) -> Compute:
        """A row with no end has lasted at least until the latest date in the table."""
        start = quote_name(self.start)
        end = quote_name(self.end)
        if not self.ongoing:
            return Compute({DAYS: f"{end} - {start}"})
        latest = f"max(max({start}), max({end}))"
        return Compute({ENDED: f"not missing({end})", DAYS: f"where(missing({end}), {latest}, {end}) - {start}"})


def date_span(table: Table) -> DateSpan | None:
    """Of several pairs, the first in which some rows have not ended, or else the first."""
    places = [
        place
        for place, contents in enumerate(table.contents[:_MOST_COLUMNS])
        if contents.likely_kind() == "date" and table.names.count(table.names[place]) == 1
    ]
    if len(places) < 2:
        return None
    columns = [column for column in map(table.column, places[:_MOST_DATES]) if column.kind == "date"]
    spans = [span for pair in permutations(columns, 2) if (span := _span(*pair))]
    return max(spans, key=lambda span: span.ongoing > 0, default=None)


def _span(start: Column, end: Column) -> DateSpan | None:
    starts, ends = (column.own_rows(column.contents.dates().values) for column in (start, end))
    lengths = (ends - starts) / np.timedelta64(1, "D")
    lengths = lengths[~np.isnan(lengths)]
    if len(lengths) < _FEWEST_ROWS or (lengths >= 0).mean() < _IN_ORDER:
        return None
    ongoing = int((np.isnat(ends) & ~np.isnat(starts)).sum())
    if not ongoing and len(np.unique(lengths)) <= 4:  # the first and last days of weeks or months
        return None
    return DateSpan(start.name, end.name, ongoing)
