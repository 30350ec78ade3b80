"""A figure as plain data. The window draws it live and reports draw it for print."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.figures.axis import Axis
from engine.figures.marks import Bars, Mark, MarkRole, Rule, Texts

_WIDEST_NUMBERS = 0.55  # of a plot
_MOST_HEADROOM = 0.35


@dataclass(frozen=True, eq=False)
class Panel:
    """One pair of axes. Later marks are drawn over earlier ones. All text is plain, never markup."""

    x: Axis
    y: Axis
    marks: Sequence[Mark]
    title: str = ""
    readout: Callable[[float, float], str] | None = None  # what to say of the point under the mouse
    numbers: Sequence[str] = ()  # one for each category of `y`, in a column on the right

    @property
    def overhang(self) -> int:
        """How many pixels marks may reach below the axis. Where bars stand on it, a dot at their foot stays whole."""
        return 6 if any(isinstance(mark, Bars) and mark.base == self.y.low for mark in self.marks) else 2

    def fitted(self, width: float, measure: Callable[[str], float]) -> "Panel":
        """As it is drawn `width` wide, with the x axis extended to hold the numbers. They are left out if too wide."""
        if not self.numbers:
            return self
        share = (max(map(measure, self.numbers)) + measure("0")) / width
        if share > _WIDEST_NUMBERS:
            return self
        edge = self.x.low + (self.x.high - self.x.low) / (1 - share)
        rows = np.arange(len(self.numbers), dtype=float)
        column = Texts("numbers", np.full(len(rows), edge), rows, self.numbers, (1, 0.5), role=MarkRole.GUIDE)
        return replace(
            self, x=replace(self.x, high=edge, last_tick=self.x.high), marks=[*self.marks, column], numbers=()
        )

    def with_headroom(self, height: float, line: float) -> "Panel":
        """As it is drawn `height` high, with a `line` of text free above its rows if an upright rule has a label."""
        labelled = any(isinstance(mark, Rule) and mark.vertical and mark.label for mark in self.marks)
        if not (labelled and self.y.categories and self.y.high < 0 < self.y.low):
            return self
        share = min(1.8 * line / height, _MOST_HEADROOM)
        return replace(self, y=replace(self.y, high=min(self.y.high, -self.y.low * share / (1 - share))))


@dataclass(frozen=True, eq=False)
class Figure:
    """Panels on a grid, row by row, where None leaves a gap. `description` says in words what is drawn.

    `widths` gives the number of columns and their relative widths. Rows are equally high unless `heights` is given.
    The plots in a column share their left edge if they are `aligned`.
    """

    panels: Sequence[Panel | None]
    description: str
    widths: Sequence[float] = (1,)
    heights: Sequence[float] = ()
    aligned: bool = True

    def placed(self) -> list[tuple[int, int, Panel]]:
        """Each panel with its row and column."""
        return [(*divmod(at, len(self.widths)), panel) for at, panel in enumerate(self.panels) if panel]

    @property
    def row_heights(self) -> Sequence[float]:
        return self.heights or [1] * -(-len(self.panels) // len(self.widths))
