"""The retention grid: of those who started in each month, the share still going so many months later."""

import math

import numpy as np

from engine.analyses.survival.reading import Lives
from engine.contract.finding import Page, Picks
from engine.estimators.kaplan_meier import kaplan_meier, share_beyond
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import HeatMap, Values
from engine.views.paging import one_of, some_of
from engine.wording.dates import SECONDS_A_DAY, Grain, date_words

_DAYS_A_MONTH = 365.25 / 12
_MONTHS_IN: dict[Grain, int] = {"month": 1, "quarter": 3, "year": 12}
_STEPS = (1, 2, 3, 6, 12, 24, 60, 120, 600, 12_000)  # in months
_MOST_COLUMNS = 12
_MOST_ROWS = 12
_MOST_PAGES = 4  # of the finest grain that opens by default


def _months_later(days: Values, months: int) -> Values:
    """The same day of a later month, or the last day of a month that is too short."""
    dates = np.floor(days).astype("datetime64[D]")
    own = dates.astype("datetime64[M]")
    later = (own + months).astype("datetime64[D]") + (dates - own.astype("datetime64[D]"))
    return np.minimum(later, (own + months + 1).astype("datetime64[D]") - 1).astype(float) + days % 1


def _retained(starts: Values, times: Values, events: Values, until: float, months: Values) -> Values:
    """NaN until at least half of the rows could have been watched for so long."""
    shares = np.full(len(months), np.nan)
    for at, count in enumerate(months.astype(int)):
        spans = _months_later(starts, count) - starts
        if 2 * np.count_nonzero(starts + spans <= until) >= len(starts):
            shares[at] = share_beyond(kaplan_meier(times / spans, events), np.ones(1))[0]
    return shares


def retention_page(lives: Lives, picks: Picks) -> Page:
    assert lives.dates is not None
    until = lives.dates.until
    used = lives.rows.used
    starts, times, events = (each[used] for each in (lives.dates.start.everywhere, lives.all_times, lives.all_events))
    months = np.floor(starts).astype("datetime64[D]").astype("datetime64[M]").astype(int)
    fitting = (grain for grain, size in _MONTHS_IN.items() if np.ptp(months) < size * _MOST_ROWS * _MOST_PAGES)
    grains = {grain.capitalize(): grain for grain in _MONTHS_IN}
    by = one_of("by", "Started by", list(grains), picks, next(fitting, "year").capitalize())
    grain = grains[by.value]
    firsts = months - months % _MONTHS_IN[grain]
    days = np.unique(firsts).astype("datetime64[M]").astype("datetime64[D]").astype(float)
    named = {date_words(day * SECONDS_A_DAY, grain): first for day, first in zip(days, np.unique(firsts), strict=True)}
    names, pages = some_of(list(named), picks, _MOST_ROWS)
    members = [firsts == named[name] for name in names]
    longest = max(times[own].max() for own in members) / _DAYS_A_MONTH
    step = next(step for step in _STEPS if longest < 2 * step * _MOST_COLUMNS)
    later = step * np.arange(1.0, min(max(math.floor(longest / step), 1), _MOST_COLUMNS) + 1)
    shares = np.array([_retained(starts[own], times[own], events[own], until, later) for own in members])
    texts = [["" if np.isnan(share) else f"{share:.0%}" for share in row] for row in shares]
    labels = [f"{name} ({np.count_nonzero(own):,})" for name, own in zip(names, members, strict=True)]

    def readout(x: float, y: float) -> str:
        row, column = int(np.clip(round(y), 0, len(names) - 1)), int(np.clip(round(x), 0, len(later) - 1))
        return f"Started in {names[row]}\n{texts[row][column] or 'Not yet known'} at month {later[column]:.0f}"

    across = Axis(-0.5, len(later) - 0.5, "Months since the start", categories=[f"{count:.0f}" for count in later])
    down = Axis(len(names) - 0.5, -0.5, categories=labels)
    caption = (
        f"Of those who started in each {grain} (with their number), the share still going so many months later. "
        "These are the data alone. An empty cell is too early to tell."
    )
    panel = Panel(across, down, [HeatMap("retained", 0.75 * np.nan_to_num(shares), texts)], readout=readout)
    return Page(Figure([panel], caption), caption=caption, controls=[by, *pages])
