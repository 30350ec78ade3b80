"""A scatter plot of two numbers, which is both a tab and the picture of their checks."""

import numpy as np

from engine.figures.axis import Axis
from engine.figures.figure import Panel
from engine.figures.marks import Curve, Mark, MarkRole, Points, Values
from engine.wording.numbers import plain

MOST_DOTS = 2000
_FURTHEST = 0.3  # that a wild point is drawn from the others, as a share of their range
Cloud = tuple[Values, Values]


def scatter_panel(points: Cloud, names: tuple[str, str], wild: Cloud, curve: Cloud) -> Panel:
    """Of very many points, an even sample is drawn."""
    x, y = points
    shown = np.unique(np.linspace(0, len(x) - 1, min(len(x), MOST_DOTS)).round().astype(int))
    few = len(shown) <= 200
    marks: list[Mark] = [
        Points("points", x[shown], y[shown], 7 if few else 4, role=MarkRole.DATA, opacity=0.8 if few else 0.45)
    ]
    marks.append(Curve("fit", *curve))
    dots = np.array([x[shown], y[shown]])
    exact = np.hstack([dots, np.array(wild)[:, :MOST_DOTS]])
    room = _FURTHEST * np.ptp(dots, axis=1, keepdims=True)
    across, up = drawn = exact.clip(dots.min(axis=1, keepdims=True) - room, dots.max(axis=1, keepdims=True) + room)
    if len(wild[0]):
        name = "Set aside" if (drawn == exact).all() else "Set aside, and far off the scale"
        marks.append(Points("wild", across[len(shown) :], up[len(shown) :], 10, True, role=MarkRole.ALERT, label=name))
    axes = [Axis.around(values.min(), values.max(), name) for values, name in zip((across, up), names, strict=True)]

    def read(at_x: float, at_y: float) -> str:
        distances = np.hypot((across - at_x) / (axes[0].high - axes[0].low), (up - at_y) / (axes[1].high - axes[1].low))
        nearest = int(distances.argmin())
        return f"{names[0]}: {plain(exact[0, nearest])}\n{names[1]}: {plain(exact[1, nearest])}"

    return Panel(axes[0], axes[1], marks, readout=read)
