"""The picture of a check: what rows, units or dates showed, against what the plain model allows."""

from collections.abc import Sequence

import numpy as np

from engine.estimators.blocks import Blocks
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Curve, Mark, MarkRole, Points, Rule, Segments, Values
from engine.observations.departures.checking import Examinable
from engine.observations.observed import Observed
from engine.wording.chances import shortened
from engine.wording.numbers import WHOLE

_MOST_DOTS = 150
_MOST_GROUPS = 6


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
    marks: list[Mark] = [Band("expected", x, low, high, role=MarkRole.PRIOR)]
    if times is not None:
        marks.append(Curve("path", x, seen, thin=True, role=MarkRole.DATA))
    marks.append(Points("seen", x, seen, 5, role=MarkRole.DATA))
    room = float(np.ptp(x)) * 0.03 or 1.0
    if times is None:
        label += ", from smallest to largest" if np.ptp(sizes[shown]) else ""
    across = Axis(x[0] - room, x[-1] + room, label, WHOLE, dates=times is not None)
    heights = Axis.around(min(low.min(), seen.min()), max(high.max(), seen.max()), unit=kind.scale.unit)
    return Figure([Panel(across, heights, marks)], "Under the plain model, about 19 dots in 20 would lie in the band.")


def blocks_picture(
    kind: Examinable, blocks: Blocks, names: Sequence[str], label: str, times: Values | None = None
) -> Figure:
    """Each group's level in each block: by date, or else from the lowest block to the highest."""
    shown = np.arange(len(blocks))
    if times is None:
        shown = np.argsort(blocks.block_residuals / blocks.sizes.sum(axis=1), kind="stable")
    shown = shown[np.unique(np.linspace(0, len(shown) - 1, _MOST_DOTS).round().astype(int))]
    x = np.arange(1.0, len(shown) + 1) if times is None else times[shown]
    marks: list[Mark] = []
    heights = []
    for place, name in enumerate(names[:_MOST_GROUPS]):
        filled = blocks.sizes[shown, place] > 0
        seen = blocks.totals[shown[filled], place] / blocks.sizes[shown[filled], place]
        heights.append(seen)
        if filled.any():
            marks.append(Curve(f"path {place}", x[filled], seen, role=MarkRole.SERIES, series=place, label=name))
            marks.append(Points(f"seen {place}", x[filled], seen, 5, role=MarkRole.SERIES, series=place))
    room = float(np.ptp(x)) * 0.03 or 1.0
    title = f"{label}, from lowest to highest" if times is None else ""
    across = Axis(x[0] - room, x[-1] + room, title, WHOLE, dates=times is not None)
    levels = np.concatenate(heights)
    panel = Panel(across, Axis.around(levels.min(), levels.max(), unit=kind.scale.unit), marks)
    return Figure([panel], "Where the lines rise and fall together, only the gaps between them tell the groups apart.")


def rare_events_picture(names: Sequence[str], events: Values, expected: Values) -> Figure:
    """For the smallest groups: the rate seen, and what one more event makes of it, against the pooled rate."""
    shown = np.argsort(expected)[:_MOST_GROUPS]
    rows = np.arange(len(shown), dtype=float)
    seen = events[shown] / expected[shown]
    tilted = seen + 1 / expected[shown]
    marks: list[Mark] = [
        Rule("pooled", 1.0, role=MarkRole.GUIDE, label="Pooled rate"),
        Segments("tilt", seen, rows, tilted, rows, role=MarkRole.PRIOR),
        Points("seen", seen, rows, 8, role=MarkRole.DATA),
        Points("tilted", tilted, rows, 8, hollow=True, role=MarkRole.PRIOR),
    ]
    across = Axis.around(0, max(float(tilted.max()), 1.0), "Times the pooled rate")
    down = Axis(len(shown) - 0.5, -0.5, categories=[shortened(names[place], 30) for place in shown])
    return Figure(
        [Panel(across, down, marks)], "A full dot is the rate seen, and a hollow one is where a flat prior puts it."
    )
