"""Pictures of the lifetimes themselves: their steps, and what the checks saw in them."""

from collections.abc import Callable

import numpy as np

from engine.analyses.survival.reading import Cohort, Lives
from engine.estimators.hazards import HazardFit
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Curve, Mark, MarkRole, Points, Values
from engine.views.bands import survival_steps
from engine.wording.chances import shortened
from engine.wording.dates import SECONDS_A_DAY
from engine.wording.numbers import PERCENT

MOST_CURVES = 5
_BINS = 10


def steps(cohort: Cohort, series: int) -> Curve:
    return Curve(f"steps {series}", *survival_steps(*cohort.curve), thin=True, role=MarkRole.SERIES, series=series)


def curves_picture(lives: Lives, plain: Callable[[Cohort, Values], Values] | None = None) -> Figure:
    """The first groups' steps, perhaps with the curves of the `plain` model."""
    shown = lives.shown_groups[:MOST_CURVES]
    marks: list[Mark] = []
    for group, series in zip(shown, lives.order.colours([group.name for group in shown]), strict=True):
        marks.append(steps(group, series))
        if plain:
            times = np.linspace(0, group.times.max(), 80)
            name = shortened(group.name, 24)
            marks.append(
                Curve(f"plain {series}", times, plain(group, times), role=MarkRole.SERIES, series=series, label=name)
            )
    across = Axis(0, max(group.times.max() for group in shown) * 1.02, shortened(lives.heading, 40))
    words = "Steps are the data, and curves are the plain model." if plain else "The share still going, as observed."
    return Figure([Panel(across, Axis(0, 1.05, unit=PERCENT), marks)], words)


def residual_picture(
    fit: HazardFit, values: Values, label: str, *, dates: bool = False, among: np.ndarray | None = None
) -> Figure:
    """The events seen over those expected, in stretches of `values` that each expect about as many."""
    counted = np.ones(len(values)) if among is None else among
    distinct, places = np.unique(values, return_inverse=True)
    reached = np.bincount(places, fit.expected * counted).cumsum()
    bins = np.minimum(_BINS * reached / max(reached[-1], 1e-9), _BINS - 1).astype(int)[places]
    weights = (fit.expected, fit.events, fit.expected * distinct[places])
    expected, seen, totals = (np.bincount(bins, each * counted) for each in weights)
    filled = expected > 0
    x = totals[filled] / expected[filled] * (SECONDS_A_DAY if dates else 1)
    ratios = seen[filled] / expected[filled]
    reach = np.minimum(2 / np.sqrt(expected[filled]), 3)
    marks = [
        Band("expected", x, np.maximum(1 - reach, 0), 1 + reach, role=MarkRole.PRIOR),
        Points("seen", x, ratios, role=MarkRole.DATA),
    ]
    across = Axis.along(x if len(x) else np.zeros(1), shortened(label, 70), dates)
    heights = Axis(0, 1.1 * max(ratios.max(initial=1), 1 + reach.max(initial=0)), "Ended, against expected", PERCENT)
    return Figure([Panel(across, heights, marks)], "Under the plain model, about 19 dots in 20 would lie in the band.")
