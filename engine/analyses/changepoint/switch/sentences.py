"""Whether the level changed, and when, in plain words."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.analyses.changepoint.switch.rows import ObservedSeries
from engine.bases.series.inputs import SeriesWords
from engine.beliefs.arrays import lazy
from engine.contract.claims import Claim
from engine.contract.finding import KeyFigure
from engine.exact.changes.conjugate import Change
from engine.figures.marks import Values
from engine.views.summary import MEDIAN_TIP, Summary, range_line
from engine.wording.amounts import amount, priced
from engine.wording.nouns import ROW
from engine.wording.numbers import PERCENT, chance

GOOD_EVIDENCE, HINT = math.log(10), math.log(3)  # log Bayes factors


@dataclass(frozen=True, eq=False)
class ChangeSummary:
    """`chances` are those of each cut."""

    observed: ObservedSeries
    change: Change
    chances: Values
    before: Summary
    after: Summary
    words: SeriesWords

    @property
    def changed(self) -> bool:
        return self.change.log_bf >= GOOD_EVIDENCE

    @property
    def claims(self) -> list[Claim]:
        first_row = self.observed.series.cuts[[self.likeliest]]
        return [Claim("step", tuple(self.observed.times.keys(first_row)))] if self.changed else []

    @lazy
    def likeliest(self) -> int:
        return int(self.chances.argmax())

    def when(self, cut: int, *, bare: bool = False) -> str:
        return self.observed.times.name(int(self.observed.series.cuts[cut]), bare=bare)

    @lazy
    def span(self) -> tuple[int, int]:
        """The shortest run of cuts that holds the interval's share of the chance."""
        below = np.append(0, np.cumsum(self.chances))
        ends = np.searchsorted(below, below[:-1] + self.before.interval * below[-1] - 1e-12)
        starts = np.flatnonzero(ends < len(below))
        start = starts[np.lexsort((below[starts] - below[ends[starts]], ends[starts] - starts))[0]]
        return int(start), max(int(ends[start]) - 1, int(start))

    def _write(self, level: float, known: Summary, write: Callable[[float], str]) -> str:
        """Rows with no noise at all would leave the digits without an end."""
        finest = abs(self.after.median - self.before.median) / 1000
        return write(level) if known.spread >= finest else self.words.unit.estimate(level, finest, 1)

    def _move(self) -> str:
        """With the same digits on both sides, unless those would hide the move or one side is far better known."""
        sides = self.before, self.after
        narrow, wide = sorted(sides, key=lambda side: side.spread)
        texts = [self._write(side.median, wide, wide.roughly) for side in sides]
        if texts[0] == texts[1] or wide.spread > 5 * narrow.spread:
            texts = [self._write(side.median, side, side.roughly) for side in sides]
        return "from about {} to about {}".format(*(amount(text, self.words.measured_in) for text in texts))

    @property
    def _rise(self) -> float:
        """The chance of the cuts at which the level steps up."""
        before, after = self.change.levels
        return float(self.chances[after.means > before.means].sum())

    @lazy
    def _early(self) -> bool:
        """A clean step with too few rows to be claimed: all rows on one side lie above all on the other."""
        series = self.observed.series
        cut = int(series.cuts[self.likeliest])
        seen = series.sizes > 0
        before, after = np.split(series.values[seen] / series.sizes[seen], [int(seen[:cut].sum())])
        if self.changed or self.change.log_bf < HINT or min(len(before), len(after)) < 2:
            return False
        return bool(before.max() < after.min() or before.min() > after.max())

    def headline(self) -> str:
        level = self.words.level
        when = self.when(self.likeliest)
        at = self.observed.times.preposition(when)
        if self._early:
            verb = "risen" if self._rise > 0.5 else "fallen"
            return f"The {level} seems to have {verb} {self._move()} {at} {when}, but the rows are too few to be sure."
        if not self.claims:
            return f"There is no good evidence that the {level} changed."
        if 0.1 < self._rise < 0.9:
            return f"The {level} changed, but a rise at one time fits about as well as a fall at another."
        verb = "rose" if self._rise > 0.5 else "fell"
        return f"The {level} {verb} {self._move()}, most likely {at} {when}."

    def detail(self) -> str:
        first, last = self.span
        sure = PERCENT.exact(self.before.interval)
        if self.changed:
            exactly = f"{self.observed.times.preposition(self.when(first))} {self.when(first)}"
            within = exactly if first == last else f"between {self.when(first)} and {self.when(last)}"
            return f"The chance is {sure} or more that the new level began {within}."
        start = f"{self.when(self.likeliest)}, {self._move()}"
        if self._early:
            return "There is no good evidence of a change yet. A few more rows would tell."
        if self.change.log_bf >= HINT:
            return f"There is a hint of one at {start}. More rows would tell."
        if not self.observed.series.values.any():
            return "Every row is 0."
        mean, variance = self.change.steady
        rows = ROW.counted(len(self.observed.series.values))
        level = self.words.unit.estimate(mean, 2 * math.sqrt(variance))
        return f"One steady level of about {level} explains the {rows}."

    def key_figures(self) -> list[KeyFigure]:
        none = chance(self.change.no_change)
        tip = "Starting from even odds of one change or none."
        given = "" if self.changed else ", if so"
        when = self.when(self.likeliest, bare=True)
        when_tip = f"The first row at the new level, with a chance of {chance(float(self.chances[self.likeliest]))}."
        first, last = (self.when(cut, bare=True) for cut in self.span)
        within = range_line(f"{first} to {last}", self.before.interval)
        if first == last:
            within = f"Chance of exactly that: {chance(float(self.chances[self.likeliest]))}"
        ranges = " → ".join(side.write_region(1) for side in (self.before, self.after))
        unit = self.words.measured_in
        levels = " → ".join(self._write(side.median, side, side.write) for side in (self.before, self.after))
        return [
            KeyFigure("Chance of no change", none.capitalize(), tip),
            KeyFigure(f"Likeliest start{given}", when, when_tip, within),
            KeyFigure(f"Before and after{given}", priced(levels, unit), MEDIAN_TIP, priced(ranges, unit)),
        ]
