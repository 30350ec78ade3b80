"""The picture of a check: what rows, units or dates showed, against what the plain model allows."""

import numpy as np

from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Curve, Mark, Points, Role, Values
from engine.observations.departures.checking import Examinable
from engine.observations.observed import Observed
from engine.wording.numbers import WHOLE

_MOST_DOTS = 150


def spread_picture(
    kind: Examinable,
    observed: Observed,
    label: str,
    *,
    codes: np.ndarray | None = None,
    times: Values | None = None,
    by_chance: bool = False,
) -> Figure:
    """A dot for each row, or for the rows of each code, in the band that should hold 19 in 20.

    The band is that of independent rows that vary as these do, or `by_chance` alone.
    """
    codes = np.arange(len(observed.values)) if codes is None else codes
    residuals = kind.residuals(observed)
    level = kind.level(observed)
    least, most = kind.scale.support
    variance = level * (1 - level / most) if by_chance else float(residuals @ residuals) / observed.totals[1]
    sizes = np.bincount(codes, observed.sizes)
    shown = np.flatnonzero(sizes)
    if times is None:
        shown = shown[np.argsort(sizes[shown], kind="stable")]
    shown = shown[np.unique(np.linspace(0, len(shown) - 1, _MOST_DOTS).round().astype(int))]
    seen = level + np.bincount(codes, residuals)[shown] / sizes[shown]
    reach = 2 * np.sqrt(variance / sizes[shown])
    low, high = np.clip([level - reach, level + reach], least, most)
    x = np.arange(1.0, len(shown) + 1) if times is None else times[shown]
    marks: list[Mark] = [Band("expected", x, low, high, role=Role.PRIOR)]
    if times is not None:
        marks.append(Curve("path", x, seen, thin=True, role=Role.DATA))
    marks.append(Points("seen", x, seen, 5, role=Role.DATA))
    room = float(np.ptp(x)) * 0.03 or 1.0
    if times is None:
        label += ", from smallest to largest" if np.ptp(sizes[shown]) else ""
    across = Axis(x[0] - room, x[-1] + room, label, WHOLE, dates=times is not None)
    heights = Axis.around(min(low.min(), seen.min()), max(high.max(), seen.max()), unit=kind.scale.unit)
    return Figure([Panel(across, heights, marks)], "Under the plain model, about 19 dots in 20 would lie in the band.")
