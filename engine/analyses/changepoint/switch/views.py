"""The Change and Levels tabs of a single switch point."""

from dataclasses import replace

import numpy as np

from engine.analyses.changepoint.switch.sentences import ChangeSummary
from engine.analyses.changepoint.views import chances_panel, levels_page
from engine.contract.finding import Page
from engine.exact.changes.levels import expected_level
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Mark, MarkRole, Points, Values
from engine.views.bands import band_marks

_MOST_DOTS = 400
_DRAWS = 40_000


def _data(summary: ChangeSummary, places: Values) -> tuple[Values, Values, int]:
    """The rows, or where they are many or are single trials, the averages of so many at a time."""
    series = summary.observed.series
    single = summary.words.kind == "rate" and series.sizes.max() == 1
    run = max(-(-len(places) // (50 if single else _MOST_DOTS)), 1)
    bins = np.arange(len(places)) // run
    values, sizes = np.bincount(bins, series.values), np.bincount(bins, series.sizes)
    return (np.bincount(bins, places) / np.bincount(bins))[sizes > 0], values[sizes > 0] / sizes[sizes > 0], run


def change_page(summary: ChangeSummary, seed: int) -> Page:
    words = summary.words
    places = summary.observed.times.values
    x = summary.observed.times.axis
    across, values, run = _data(summary, places)
    rng = np.random.default_rng(seed)
    rows, (low, mean, high) = expected_level(summary.change, summary.observed.series, summary.before.interval, rng)
    marks: list[Mark] = [
        Points("data", across, values, 6 if len(values) < 150 else 4, role=MarkRole.DATA, opacity=0.8),
        *band_marks(places[rows], (low, mean, high), "Expected level"),
    ]
    heights = np.concatenate([values, mean, np.quantile(low, [0.05]), np.quantile(high, [0.95])])
    y = Axis.around(heights.min(), heights.max(), words.axis, words.unit)

    def read(place: float, _: float) -> str:
        row = int(np.abs(places - place).argmin())
        level, bottom, top = (float(np.interp(row, rows, each)) for each in (mean, low, high))
        written = [words.unit.estimate(value, (top - bottom) / 2) for value in (level, bottom, top)]
        return "{}\nExpected: {} ({} to {})".format(summary.observed.times.name(row), *written)

    dots = "the rows" if run == 1 else f"averages of {run:,} rows"
    caption = f"Dots are {dots}. The band is the {summary.before.interval_name} of the level, not of single rows."
    cuts = places[summary.observed.series.cuts]
    dates = chances_panel(x, cuts, summary.chances, summary.when, claimed=summary.changed)
    panels = [Panel(replace(x, label=""), y, marks, readout=read), dates]
    description = f"{words.axis} over time with the expected level, and the chance of a change at each time."
    return Page(Figure(panels, description, heights=(3, 2)), caption=caption)


def switch_levels_page(summary: ChangeSummary, seed: int) -> Page:
    _, before, after = summary.change.draws(_DRAWS, np.random.default_rng(seed))
    lead = "" if summary.changed else "If there was a change, "
    return levels_page(summary.before, summary.after, after - before, summary.words.axis, lead)
