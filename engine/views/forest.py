"""The forest plot: estimates and their intervals, one beneath another."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from msgspec import structs
from numpy.typing import ArrayLike

from engine.beliefs.belief import Belief
from engine.contract.finding import Page, Picks
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Curve, Mark, MarkRole, Points, Rule, Segments, Values
from engine.figures.sheet import Heading, Intervals, LazyRows, Sheet
from engine.views.density import peak
from engine.views.paging import page_of
from engine.views.summary import Summary, in_brackets
from engine.wording.chances import shortened
from engine.wording.numbers import PLAIN, Unit

MOST_ROWS = 12
FEW_ROWS = 9  # whose names all fit a short window
_MOST_PRINTED = 30
_LISTED_WIDTH = 20  # of the intervals in a table, in letters
_LONGEST_NAME = 40
_FARTHEST = 12  # times the width of the estimates: a reference further off would squeeze them, so it is left out
_MOST_DOTS = 2000
_FEW_INTERVALS = 4
_FULLEST = 0.6  # of the axis, for one of so few
_MOST_HILLS = 3
_HILL = 0.72  # of a row's height
Columns = Mapping[Heading, Callable[[int], str]]  # each writes the cell of a row
_NO_COLUMNS: Columns = {}


class ForestRow(NamedTuple):
    """`region` is an interval in one or more parts, and `numbers` is it and the estimate in writing.

    `note` is added to the readout. An estimate that is not to be leant on is `hollow`. The `belief` is drawn too
    where a page has very few rows.
    """

    name: str
    estimate: float
    region: Sequence[tuple[float, float]]
    numbers: str
    note: str = ""
    hollow: bool = False
    role: MarkRole = MarkRole.POSTERIOR
    series: int = 0
    belief: Belief | None = None

    @classmethod
    def of(cls, summary: Summary, name: str = "", role: MarkRole = MarkRole.POSTERIOR, series: int = 0) -> "ForestRow":
        name = name or summary.quantity.label
        numbers, belief = in_brackets(summary), summary.quantity.belief
        return cls(name, summary.median, summary.region, numbers, role=role, series=series, belief=belief)

    @classmethod
    def between(cls, name: str, low: float, estimate: float, high: float, unit: Unit = PLAIN) -> "ForestRow":
        spread = (high - low) / 2
        numbers = f"{unit.estimate(estimate, spread)} ({unit.region([(low, high)], spread)})"
        return cls(name, estimate, [(low, high)], numbers)


@dataclass(frozen=True)
class Forest:
    """The scale on which rows are drawn.

    `null` is the value that means no difference: 1 for ratios, whose axis is logarithmic. It gets a line, and estimates
    that may be at it are hollow. `references` are further lines. The numbers stand in a column, unless they are
    `tabulated` on the same page. An interval that passes the `limits` runs off the plot. Changes that are drawn
    `by_ratio` get a logarithmic axis too, on which −50% and +100% are equally far from 0.
    """

    label: str
    unit: Unit = PLAIN
    null: float | None = None
    references: Sequence[Rule] = ()
    tabulated: bool = False
    limits: tuple[float, float] = (-np.inf, np.inf)
    by_ratio: bool = False

    def page(self, rows: Sequence[ForestRow], caption: str, picks: Picks) -> Page:
        shown, controls = page_of(len(rows), picks, MOST_ROWS)
        return Page(Figure([self._alone([rows[at] for at in shown])], caption), caption=caption, controls=controls)

    def whole_page(self, rows: Sequence[ForestRow], caption: str, heading: str) -> Page:
        """All the rows: as a plot if they are few, and otherwise as a `listing`."""
        if len(rows) <= FEW_ROWS:
            return Page(Figure([self._alone(rows)], caption), caption=caption)
        ends = np.array([(row.region[0][0], row.estimate, row.region[-1][1]) for row in rows]).T
        hollow = np.array([row.hollow for row in rows])
        return self.listing([row.name for row in rows], ends, rows.__getitem__, caption, heading, hollow=hollow)

    def listing(
        self,
        names: Sequence[str],
        ends: Values,
        row: Callable[[int], ForestRow],
        caption: str,
        heading: str,
        more: Columns = _NO_COLUMNS,
        hollow: np.ndarray | bool = False,
    ) -> Page:
        """A table that scrolls, with each interval drawn beside its name, under `heading`. In print it is a plot."""
        across = self._across(ends.ravel())

        def share(values: ArrayLike) -> Values:
            return (np.asarray(values) - across.low) / (across.high - across.low)

        def cells(at: int) -> list[str]:
            return [shortened(names[at], 50), "", row(at).numbers, *(write(at) for write in more.values())]

        null = None if self.null is None else float(share(placed(self.null, across)))
        hollow = hollow | (
            np.zeros(len(names), bool) if null is None else (ends[0] <= self.null) & (self.null <= ends[2])
        )
        ticks = [(float(share(at)), text) for at, text in across.ticks(_LISTED_WIDTH, lambda text: len(text) + 2)]
        low, middle, high = share(placed(ends, across))
        headings = [Heading(heading, numeric=False), Heading(self.label), Heading("Estimate", self.label), *more]
        drawn = Intervals(1, low, middle, high, hollow, null, ticks)
        few = len(names) <= _MOST_PRINTED
        panel = self.panel([*map(row, range(len(names)))]) if few else self.overview(names, ends, row)
        sheet = Sheet(headings, LazyRows(len(names), cells), intervals=drawn)
        return Page(Figure([panel], caption), sheet, f"{self.label}. {caption}", printed_only=True)

    def panel(self, rows: Sequence[ForestRow], extras: Sequence[Mark] = (), held: Sequence[float] = ()) -> Panel:
        """`extras` are drawn on top, where row k is at height k. The axis reaches the `held` values too."""
        ends = [end for row in rows for part in row.region for end in part]
        across = self._roomy(self._across(np.array([*ends, *(row.estimate for row in rows), *held])), rows)
        marks: list[Mark] = [*self._rules(across), *self._row_marks(rows, across), *extras]
        panel = self._framed(across, [row.name for row in rows], marks, rows.__getitem__)
        return panel if self.tabulated else replace(panel, numbers=[row.numbers for row in rows])

    def _alone(self, rows: Sequence[ForestRow]) -> Panel:
        """With a page to themselves, a very few intervals would be lost in it. So each carries its whole belief."""
        beliefs = [row.belief for row in rows if row.belief and row.belief.proper and not row.belief.discrete]
        if not 0 < len(beliefs) == len(rows) <= _MOST_HILLS:
            return self.panel(rows)
        spans = [belief.span(0.002) for belief in beliefs]
        panel = self.panel(rows, held=[end for span in spans for end in span])
        hills = [mark for at, row in enumerate(rows) for mark in _hill(at, row, beliefs[at], spans[at], panel.x)]
        down = replace(panel.y, low=len(rows) - 1 + 0.07 * (len(rows) + 1), high=-0.9)
        return replace(panel, y=down, marks=[*hills, *panel.marks])

    def overview(self, names: Sequence[str], ends: Values, row: Callable[[int], ForestRow]) -> Panel:
        """More rows than can be named, as thin lines. `ends` holds their low ends, estimates and high ends."""
        across = self._across(ends.ravel())
        low, middle, high = placed(ends, across)
        places = np.arange(len(names), dtype=float)
        opacity = min(max(150 / len(names), 0.03), 0.6)  # lines that share a pixel add up
        estimates: Mark = Points("estimates", middle, places, 5 if len(names) < 100 else 2)
        if len(names) > _MOST_DOTS:
            estimates = Curve("estimates", middle, places, thin=True)
        intervals = Segments("intervals", low, places, high, places, 1.5 if len(names) < 100 else 1, opacity=opacity)
        return self._framed(across, names, [intervals, *self._rules(across), estimates], row)

    def _across(self, values: Values) -> Axis:
        values = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
        low, high = np.clip([values.min(), values.max()], *self.limits)
        held = [rule.position for rule in self.references if abs(rule.position - low) <= _FARTHEST * (high - low)]
        if self.null is not None:
            held.append(self.null)
        low, high = min([low, *held]), max([high, *held])
        powers = Axis(0, 1, unit=self.unit, powers=True)
        if (self.null == 1 or self.by_ratio) and low + powers.shift > 0:
            least, most = placed([low, high], powers)
            return replace(Axis.around(least, most, self.label, self.unit), powers=True)
        return Axis.around(low, high, self.label, self.unit)

    def _roomy(self, across: Axis, rows: Sequence[ForestRow]) -> Axis:
        """Widened where one of a few intervals would run from side to side, but not into values that cannot be."""
        if not 0 < len(rows) <= _FEW_INTERVALS:
            return across
        lows, highs = placed([(row.region[0][0], row.region[-1][1]) for row in rows], across).T
        spare = (float((highs - lows).max()) / _FULLEST - (across.high - across.low)) / 2
        if not 0 < spare < np.inf:
            return across
        least, most = (-np.inf, np.inf) if across.powers else self.limits
        if lows.min() >= 0 and not across.powers:
            least = max(least, 0)
        if self.unit.percent and not self.unit.change and highs.max() <= 1:
            most = min(most, 1)
        low = min(across.low, max(across.low - spare, least))
        return replace(across, low=low, high=max(across.high, min(across.high + spare, most)))

    def _rules(self, across: Axis) -> list[Rule]:
        rules = list(self.references)
        if self.null is not None and all(rule.position != self.null for rule in rules):
            rules.append(Rule("null", self.null, role=MarkRole.GUIDE))
        moved = (structs.replace(rule, position=float(placed(rule.position, across))) for rule in rules)
        return [rule for rule in moved if across.low <= rule.position <= across.high]

    def _may_be_null(self, row: ForestRow) -> bool:
        return self.null is not None and row.region[0][0] <= self.null <= row.region[-1][1]

    def _row_marks(self, rows: Sequence[ForestRow], across: Axis) -> list[Mark]:
        """Rows of one colour share their marks, which is quicker to draw."""
        marks: list[Mark] = []
        estimates = placed([row.estimate for row in rows], across)
        hollow = np.array([row.hollow or self._may_be_null(row) for row in rows])
        for role, series in dict.fromkeys((row.role, row.series) for row in rows):
            own = np.array([at for at, row in enumerate(rows) if (row.role, row.series) == (role, series)])
            suffix = "" if role is MarkRole.POSTERIOR else f" {role} {series}"
            level, *parts = np.array([(at, *part) for at in own for part in rows[at].region], float).T
            low, high = placed(parts, across).clip(across.low, across.high)
            marks.append(Segments(f"intervals{suffix}", low, level, high, level, 3, role=role, series=series))
            for key, at, ring in (("estimates", own[~hollow[own]], False), ("hollow", own[hollow[own]], True)):
                marks.append(Points(key + suffix, estimates[at], at * 1.0, 10 - ring, ring, role=role, series=series))
        return marks

    def _framed(self, across: Axis, names: Sequence[str], marks: list[Mark], row: Callable[[int], ForestRow]) -> Panel:
        def readout(_: float, y: float) -> str:
            nearest = row(min(max(round(y), 0), len(names) - 1))
            doubt = "There may be no difference." if self._may_be_null(nearest) else ""
            return "\n".join(filter(None, [nearest.name, nearest.numbers, nearest.note, doubt]))

        room = 0.55 + len(names) / 100
        for_labels = 0.3 + len(names) / 40 if any(mark.label for mark in marks) else 0
        shown = [shortened(name, _LONGEST_NAME) for name in names]
        down = Axis(len(names) - 1 + room, -room - for_labels, categories=shown)
        return Panel(across, down, marks, readout=readout)


def _hill(at: int, row: ForestRow, belief: Belief, span: tuple[float, float], across: Axis) -> list[Mark]:
    """The belief, standing on its row and shaded over its interval."""
    x, density = belief.curve(*span)
    density = density * (x + across.shift) if across.powers else density
    y = at - _HILL * (density / (peak(x, density, *span) or 1)).clip(max=1)
    marks: list[Mark] = []
    for part, (low, high) in enumerate(np.clip(row.region, *span)):
        inside = np.concatenate([[low], x[(x > low) & (x < high)], [high]])
        ground, top = np.full(len(inside), float(at)), np.interp(inside, x, y)
        marks.append(Band(f"shade {at} {part}", placed(inside, across), ground, top, role=row.role, series=row.series))
    return [*marks, Curve(f"belief {at}", placed(x, across), y, opacity=0.6, role=row.role, series=row.series)]


def placed(values: ArrayLike, across: Axis) -> Values:
    """Where these stand on the axis. A ratio of 0 is infinitely far off."""
    with np.errstate(divide="ignore"):
        return np.log10(np.add(values, across.shift)) if across.powers else np.asarray(values, float)


def target_rules(targets: Sequence[float], unit: Unit, vertical: bool = True) -> list[Rule]:
    return [
        Rule(f"target {k}", at, vertical, role=MarkRole.GUIDE, label=f"Target {unit.exact(at)}")
        for k, at in enumerate(targets)
    ]
