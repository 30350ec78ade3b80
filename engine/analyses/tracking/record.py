"""The track record: forecasts made afresh at earlier dates, from only the rows known then, against what followed."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.analyses.tracking.fit import FEWEST, draw_paths
from engine.analyses.tracking.outlook import Outlook
from engine.bases.series.fitting import FittedSeries
from engine.bases.series.speech import percentage
from engine.bases.series.views import level_axis
from engine.checks.work import Steps
from engine.contract.finding import Page
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Curve, Mark, MarkRole, Points, Values
from engine.tables.row_caches import row_cache
from engine.wording.nouns import Noun
from engine.wording.numbers import PERCENT

_MOST_TRIALS = 8
_LONGEST_PAST = 3000  # points from which an earlier forecast is made
_FORECAST = Noun.of("forecast")


class Backtest(NamedTuple):
    """One earlier forecast: the points that it was for, their low ends, medians and high ends, and its total's."""

    rows: np.ndarray
    fan: Values
    total: Values


def origins(count: int, horizon: int) -> tuple[list[int], int]:
    """The first point of each earlier forecast, and their length. They leave a third of the points to learn from."""
    room = count - max(count // 3, FEWEST)
    length = min(horizon, max(room // 4, 1))
    return [count - length * back for back in range(min(room // length, _MOST_TRIALS), 0, -1)], length


@row_cache(maxsize=4 * _MOST_TRIALS)
def trial(fitted: FittedSeries, first: int, length: int, interval: float) -> Backtest | None:
    """None if there was nothing to learn from, or nothing to compare with."""
    series, places = fitted.series, np.arange(len(fitted.series))
    known = (places < first) & (places >= first - _LONGEST_PAST)
    rows = places[first : first + length][fitted.used[first : first + length]]
    learned = series.levels[known & fitted.used]
    if not len(rows) or len(learned) < FEWEST or not np.ptp(learned):
        return None
    earlier = FittedSeries(series.take(known), fitted.stated if known[0] else fitted.stated._replace(start=None))
    paths = draw_paths(earlier, series.positions[rows], series.sizes[rows])
    return Backtest(rows, paths.fan("seen", interval), paths.fan("totals", interval)[:, -1])


@dataclass(frozen=True, eq=False)
class Record:
    outlook: Outlook
    trials: list[Backtest]
    length: int

    @property
    def rows(self) -> np.ndarray:
        return np.concatenate([each.rows for each in self.trials])

    @property
    def fan(self) -> Values:
        return np.hstack([each.fan for each in self.trials])

    @property
    def held(self) -> np.ndarray:
        seen = self.outlook.series.levels[self.rows]
        return (self.fan[0] <= seen) & (seen <= self.fan[2])

    def _totals_held(self) -> int:
        values = self.outlook.series.amounts
        return sum(bool(each.total[0] <= values[each.rows].sum() <= each.total[2]) for each in self.trials)

    def caption(self) -> str:
        series, speech = self.outlook.series, self.outlook.story.speech
        calendar, seen = series.calendar, series.levels[self.rows]
        made = f"It made {_FORECAST.counted(len(self.trials))} of {calendar.stretch(self.length)}"
        share = f"{self.held.sum():,} of {calendar.stretch(len(seen))} ({self.held.mean():.0%})"
        sums = f", and for {self._totals_held()} of the {len(self.trials)} totals"
        totals = sums if self.outlook.adds_up and self.length > 1 else ""
        miss = float(np.median(abs(seen - self.fan[1])))
        usual = float(np.median(seen))
        size = percentage(miss / usual) if speech.relative and usual else speech.difference(miss)
        held = f"The {PERCENT.exact(self.outlook.interval)} range held for {share}{totals}"
        plot = " The plot leaves out the pattern." if self._flattened else ""
        return f"{made}, each from only the rows before it. {held}. The typical miss was {size}.{plot}"

    @property
    def _flattened(self) -> bool:
        return self.outlook.story.fitted.blurs(len(self.rows))

    def _drawn(self, values: Values, rows: np.ndarray) -> Values:
        """Points and forecasts lose the same pattern, so each still lies inside or outside its range."""
        fitted = self.outlook.story.fitted
        if not self._flattened:
            return values
        return fitted.without_pattern(values, fitted.model.level.middle[rows], fitted.model.expected[rows])

    def figure(self) -> Figure:
        story, series, rows, fan, held = self.outlook.story, self.outlook.series, self.rows, self.fan, self.held
        times, seen = series.times[rows], self._drawn(series.levels[rows], rows)
        marks: list[Mark] = []
        for number, each in enumerate(self.trials):
            along, ends = series.times[each.rows], self._drawn(each.fan, each.rows)
            if len(along) == 1:
                along, ends = along + np.array([-0.4, 0.4]) * series.calendar.step, ends.repeat(2, axis=1)
            marks.append(Band(f"range {number}", along, ends[0], ends[2], opacity=1.0 if number % 2 else 0.65))
            marks.append(Curve(f"forecast {number}", along, ends[1], thin=True, opacity=0.6))
        marks.append(Points("held", times[held], seen[held], 4 if len(rows) > 100 else 6, role=MarkRole.DATA))
        marks.append(
            Points("missed", times[~held], seen[~held], 7, True, role=MarkRole.ALERT, label="Outside the range")
        )

        def read(place: float, _: float) -> str:
            at = int(abs(times - place).argmin())
            value = story.speech.unit.exact(series.levels[rows[at]], 6)
            return f"{series.calendar.name(times[at])}\nSeen: {value}\nForecast: {story.speech.range(*fan[::2, at])}"

        drawn = self._drawn(fan, rows)
        y = level_axis(story, np.concatenate([seen[held], drawn[1], np.median(drawn, axis=1)]), np.append(seen, drawn))
        panel = Panel(series.calendar.axis(times), y, marks, readout=read)
        return Figure([panel], "Earlier forecasts with their ranges, and what then happened.")


def record_steps(outlook: Outlook) -> Steps[Page]:
    fitted = outlook.story.fitted
    firsts, length = origins(len(fitted.series), outlook.horizon)
    trials = []
    for done, first in enumerate(firsts):
        yield done / len(firsts)
        if made := trial(fitted, first, length, outlook.interval):
            trials.append(made)
    if not trials:
        return Page(caption="There are too few rows to have made a forecast earlier and seen how it turned out.")
    record = Record(outlook, trials, length)
    return Page(record.figure(), caption=record.caption())
