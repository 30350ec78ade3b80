"""The Change and Levels tabs of a change point."""

from dataclasses import replace

import numpy as np

from engine.analyses.changepoint.sentences import ChangeSummary
from engine.beliefs.sampled import Sampled
from engine.contract.finding import Page
from engine.exact.changes.levels import expected_level
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, Mark, Points, Role, Values
from engine.views.bands import band_marks
from engine.views.density import density_panel, overlay_axis, overlay_panel
from engine.wording.numbers import PERCENT, chance

_MOST_DOTS = 400
_MOST_BARS = 200
_DRAWS = 40_000


def _data(verdict: ChangeSummary, places: Values) -> tuple[Values, Values, int]:
    """The rows, or where they are many or are single trials, the averages of so many at a time."""
    series = verdict.observed.series
    single = verdict.words.kind == "rate" and series.sizes.max() == 1
    run = max(-(-len(places) // (50 if single else _MOST_DOTS)), 1)
    bins = np.arange(len(places)) // run
    values, sizes = np.bincount(bins, series.values), np.bincount(bins, series.sizes)
    return (np.bincount(bins, places) / np.bincount(bins))[sizes > 0], values[sizes > 0] / sizes[sizes > 0], run


def _chances_panel(verdict: ChangeSummary, places: Values, x: Axis) -> Panel:
    at = places[verdict.observed.series.cuts]
    width = max(float(np.diff(at).min(initial=np.ptp(places))), (x.high - x.low) / 400)
    bins = np.arange(len(at))
    if len(at) > _MOST_BARS:
        width = float(np.ptp(at)) / _MOST_BARS
        bins = np.minimum(((at - at[0]) / width).astype(int), _MOST_BARS - 1)
    heights = np.bincount(bins, verdict.chances).astype(float)
    centers = at[0] + (np.arange(len(heights)) + 0.5) * width if len(at) > _MOST_BARS else at

    def read(place: float, _: float) -> str:
        nearest = bins[np.abs(at - place).argmin()]
        first, last = np.searchsorted(bins, [nearest, nearest + 1]) - [0, 1]
        times = f"{verdict.when(first)} to {verdict.when(last)}" if last > first else verdict.when(first)
        return f"{times}\nChance that the new level starts here: {chance(heights[nearest])}"

    bars = Bars("chances", centers, heights, 0.85 * width, role=Role.POSTERIOR if verdict.changed else Role.PRIOR)
    title = "When the new level starts" + ("" if verdict.changed else ", if there was a change")
    return Panel(x, Axis(0, heights.max() * 1.1, "Chance", PERCENT), [bars], title, read)


def change_page(verdict: ChangeSummary, seed: int) -> Page:
    words = verdict.words
    places = verdict.observed.times.values
    x = verdict.observed.times.axis
    across, values, run = _data(verdict, places)
    rng = np.random.default_rng(seed)
    rows, (low, mean, high) = expected_level(verdict.change, verdict.observed.series, verdict.before.interval, rng)
    marks: list[Mark] = [
        Points("data", across, values, 6 if len(values) < 150 else 4, role=Role.DATA, opacity=0.8),
        *band_marks(places[rows], (low, mean, high), "Expected level"),
    ]
    heights = np.concatenate([values, mean, np.quantile(low, [0.05]), np.quantile(high, [0.95])])
    y = Axis.around(heights.min(), heights.max(), words.axis, words.unit)

    def read(place: float, _: float) -> str:
        row = int(np.abs(places - place).argmin())
        level, bottom, top = (float(np.interp(row, rows, each)) for each in (mean, low, high))
        written = [words.unit.estimate(value, (top - bottom) / 2) for value in (level, bottom, top)]
        return "{}\nExpected: {} ({} to {})".format(verdict.observed.times.name(row), *written)

    dots = "the rows" if run == 1 else f"averages of {run:,} rows"
    caption = f"Dots are {dots}. The band is the {verdict.before.interval_name} of the level, not of single rows."
    panels = [Panel(replace(x, label=""), y, marks, readout=read), _chances_panel(verdict, places, x)]
    description = f"{words.axis} over time with the expected level, and the chance of a change at each time."
    return Page(Figure(panels, description, heights=(3, 2)), caption=caption)


def levels_page(verdict: ChangeSummary, seed: int) -> Page:
    words = verdict.words
    sides = [verdict.before.named("Before"), verdict.after.named("After")]
    both = overlay_panel(sides, overlay_axis(sides, words.axis, 0.005), "The two levels")
    _, before, after = verdict.change.draws(_DRAWS, np.random.default_rng(seed))
    difference = verdict.before.of(Sampled(after - before))
    given = "After minus before is" if verdict.changed else "If there was a change, after minus before is"
    points = " Those are percentage points." if words.unit.percent else ""
    figure = Figure([both, density_panel(difference, "After minus before")], "The levels and their difference.", (3, 2))
    return Page(figure, caption=f"{given} {difference.about}, {difference.likely}.{points}")
