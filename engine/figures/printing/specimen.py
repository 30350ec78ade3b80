"""A made-up figure that shows what a house style does."""

import numpy as np

from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Bars, Curve, MarkRole, Points
from engine.figures.printing.plate import Plate

_GROUPS = ("Main", "Second", "Third", "Fourth", "Fifth", "Sixth")


def specimen() -> Plate:
    weeks = np.arange(1.0, 13.0)
    level = 40 + 18 * np.log(weeks)
    marks = [
        Band("band", weeks, level - 8, level + 8),
        Points("data", weeks, level + 7 * np.sin(weeks * 2.3), role=MarkRole.DATA, label="Data"),
        Curve("result", weeks, level, label="Result"),
    ]
    trend = Panel(Axis(0.5, 12.5, "Week"), Axis(20, 110), marks)
    bars = [
        Bars(name, np.array([float(at)]), np.array([90.0 - 12 * at]), horizontal=True, role=MarkRole.SERIES, series=at)
        for at, name in enumerate(_GROUPS)
    ]
    groups = Panel(Axis(0, 100, "Groups"), Axis(len(_GROUPS) - 0.4, -0.6, categories=_GROUPS), bars)
    figure = Figure([trend, groups], "A trend, and a bar in each colour.", widths=(3, 2))
    return Plate(figure, "Your findings will look like this", "A sample, with made-up numbers.")
