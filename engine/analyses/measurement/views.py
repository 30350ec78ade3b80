"""Single values in the Prediction tab: against their limits, and against those seen."""

import math
from dataclasses import replace

import numpy as np

from engine.analyses.measurement.fit import Singles
from engine.analyses.measurement.inputs import beyond
from engine.beliefs.arrays import Interval
from engine.contract.posterior import Quantity
from engine.figures.axis import Axis
from engine.figures.figure import Panel
from engine.figures.marks import Band, Curve, Mark, MarkRole, Rule
from engine.observations.observed import Observed
from engine.views import prediction
from engine.views.density import height_axis, plot_range, readout
from engine.views.prediction import PredictiveCheck
from engine.views.summary import Summary
from engine.wording.numbers import PLAIN, chance

_FARTHEST = 3  # times the width of the prediction: a limit beyond that is left off the plot


def limits_picture(single: Summary, share: Summary, limits: Interval, set_aside: int, moves: bool) -> PredictiveCheck:
    label, belief, unit = single.quantity
    low, high = plot_range([belief])
    width = high - low
    shown = [limit for limit in limits if low - _FARTHEST * width < limit < high + _FARTHEST * width]
    low = min([low, *(limit - width / 12 for limit in shown)])
    high = max([high, *(limit + width / 12 for limit in shown)])
    x, y = belief.curve(low, high)
    marks: list[Mark] = []
    for side, start, end in (("low", low, limits[0]), ("high", limits[1], high)):
        if max(start, low) < min(end, high):
            across = np.concatenate([[max(start, low)], x[(x > start) & (x < end)], [min(end, high)]])
            marks.append(Band(side, across, np.zeros_like(across), np.interp(across, x, y), role=MarkRole.ALERT))
    marks.append(Curve("belief", x, y))
    heights = height_axis(marks, low, high)
    marks += [
        Rule(f"limit {at}", end, role=MarkRole.GUIDE, label=f"Limit {unit.exact(end)}") for at, end in enumerate(shown)
    ]
    panel = Panel(Axis(low, high, label, unit), heights, marks, "What falls outside the limits", readout(single))
    words = f"Of all single values, {share.about} lie {beyond(limits)}, {share.likely}."
    if moves:
        outside = chance(belief.cdf(limits[0]) + belief.sf(limits[1]))
        words += f" The level moves, and for the next one the chance is {outside}."
    return PredictiveCheck(panel, words + (" That does not count wild values." if set_aside else ""))


def values_check(singles: Singles, observed: Observed, label: str, interval: float) -> PredictiveCheck | None:
    """None where the values themselves are not all known."""
    values = observed.values
    if observed.extras:
        return None
    if len(values) < prediction.FEWEST_ROWS and (single := singles.predict(1)):
        return prediction.few_rows_check(Summary(Quantity(label, single), interval), None, values)
    values = values[prediction.checked_rows(len(values))]
    rng = np.random.default_rng(0)
    draws = {"sd": np.array(singles.known_sd or math.nan), **singles.draw(prediction.REPLICATES, rng)}
    each_row = {name: np.broadcast_to(drawn, (len(values), prediction.REPLICATES)) for name, drawn in draws.items()}
    check = prediction.rows_check(values, singles.population.simulate(each_row, 1, rng).T, label, PLAIN)
    if singles.population.from_values:  # so the check could not fail
        panel = replace(check.panel, marks=check.panel.marks[:1], title="The values seen")
        return PredictiveCheck(panel, "These values have no standard shape, so the prediction follows those seen.")
    return check
