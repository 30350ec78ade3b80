"""Histograms of the values."""

import math

import numpy as np

from engine.estimators.mixtures import NORMAL, fit_mixture, log_density, pooled
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, Curve, MarkRole, Values
from engine.wording.chances import shortened
from engine.wording.numbers import WHOLE


def histogram(values: Values, role: MarkRole = MarkRole.DATA) -> Bars:
    """Rounded values get bars that each hold as many of the steps between them."""
    width = float(np.ptp(values)) / min(max(2.2 * math.sqrt(len(values)), 8), 60)
    step = float(np.diff(np.unique(values)).min())
    width = step * math.ceil(width / step) if step > width / 20 else width
    start = values.min() - min(step, width) / 2
    counts = np.bincount(((values - start) / width).astype(int)).astype(float)
    return Bars("data", start + (np.arange(len(counts)) + 0.5) * width, counts, width, role=role)


def axis_under(column: str, bars: Bars) -> Axis:
    return Axis.around(bars.positions[0] - bars.width, bars.positions[-1] + bars.width, shortened(column, 50))


def histogram_preview(column: str, values: Values) -> Figure:
    bars = histogram(values)
    panel = Panel(axis_under(column, bars), Axis(0, bars.lengths.max(), unit=WHOLE), [bars])
    return Figure([panel], f"{column}, counted.")


def shape_picture(column: str, values: Values, cuts: Values, floor: float) -> Figure:
    bars = histogram(values, MarkRole.FAINT)
    across = axis_under(column, bars)
    bells = fit_mixture(*pooled(values), cuts, floor, bells=True)
    x = np.linspace(across.low, across.high, 200)
    densities = bells.weights @ np.exp(log_density(NORMAL, x, bells.centers[:, None], bells.spreads[:, None]))
    curve = Curve("bells", x, densities * len(values) * bars.width, role=MarkRole.PRIOR)
    panel = Panel(across, Axis(0, 1.15 * bars.lengths.max(), "Rows", WHOLE), [bars, curve])
    return Figure([panel], "Bars are the data, and the line has a bell shape for each lump.")
