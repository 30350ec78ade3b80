"""Estimates and their intervals, one beneath another."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.contract.finding import Page, Picks
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Mark, Points, Role, Rule, Segments, Texts
from engine.views.paging import some_of
from engine.views.summary import Summary, in_brackets
from engine.wording.numbers import PLAIN, Unit

MOST_ROWS = 12
_WIDE_RATIO = 60  # from the lowest ratio to the highest, beyond which the axis is logarithmic
_ROOM_FOR_NUMBERS = 0.42  # of the estimates' own width


def forest_panel(summaries: Sequence[Summary], label: str, null: float | None, unit: Unit = PLAIN) -> Panel:
    """`null` is the value that means no difference: 1 for ratios. Estimates that may be at it are hollow."""
    ends = np.array([(each.region[0][0], each.median, each.region[-1][1]) for each in summaries])
    clear = np.ones(len(ends), bool) if null is None else (ends[:, 0] > null) | (ends[:, 2] < null)
    powers = null == 1 and bool(max(ends.max(), 1) > _WIDE_RATIO * min(ends.min(), 1))
    (low, middle, high), at = (np.log10(ends) if powers else ends).T, np.arange(len(ends), dtype=float)
    marks: list[Mark] = [] if null is None else [Rule("null", 0 if powers else null, role=Role.GUIDE)]
    held = [*low, *high, *(mark.position for mark in marks if isinstance(mark, Rule))]
    across = Axis.around(min(held), max(held), label, unit)
    edge = across.high + (across.high - across.low) * _ROOM_FOR_NUMBERS
    texts = [*map(in_brackets, summaries)]
    marks += [
        Segments("intervals", low, at, high, at, 3),
        Points("clear", middle[clear], at[clear], 10),
        Points("unclear", middle[~clear], at[~clear], 9, hollow=True),
        Texts("numbers", np.full(len(at), edge), at, texts, (1, 0.5), role=Role.GUIDE),
    ]
    names = [each.quantity.label for each in summaries]

    def readout(_: float, y: float) -> str:
        row = min(max(round(y), 0), len(names) - 1)
        return f"{names[row]}\n{texts[row]}"

    down = Axis(len(at) - 0.4, -0.6, categories=names)
    return Panel(replace(across, high=edge, powers=powers), down, marks, readout=readout)


def forest_page(summaries: Sequence[Summary], label: str, null: float | None, caption: str, picks: Picks) -> Page:
    places = {f"{place}": summary for place, summary in enumerate(summaries, 1)}
    shown, controls = some_of(list(places), picks, MOST_ROWS)
    panel = forest_panel([places[place] for place in shown], label, null, summaries[0].quantity.unit)
    return Page(Figure([panel], caption), caption=caption, controls=controls)
