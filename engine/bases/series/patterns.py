"""The seasons of a series, laid out over their cycles: the Pattern tab."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.bases.series.calendar import DAY, HOUR, MONDAY, WEEK, YEAR, Season
from engine.bases.series.incidents import Story
from engine.contract.finding import Page
from engine.exact.state_space import results
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, Curve, Mark, MarkRole, Rule, Values
from engine.wording.dates import MONTH_NAMES, WEEKDAY_NAMES, moment_of
from engine.wording.nouns import capitalised
from engine.wording.numbers import LIFT

_MOST_BARS = 31


@dataclass(frozen=True, eq=False)
class Pattern:
    """One season at the level now, over the last whole cycle and in the calendar's order."""

    story: Story
    season: Season
    found: results.SeasonEstimate

    @cached_property
    def _positions(self) -> Values:
        series = self.story.fitted.series
        positions = np.round(series.positions[-1]) - np.arange(int(self.season.period + 1e-6))
        if not (series.calendar.dated and self.season.cycle):
            return positions[np.argsort(positions % self.season.period)]
        return positions[np.argsort(self._within(series.calendar.times(positions)))]

    def _within(self, times: Values) -> Values:
        """Seconds into the cycle."""
        if self.season.cycle != "year":
            return (times - MONDAY) % (DAY if self.season.cycle == "day" else WEEK)
        moments = times.astype(np.int64).astype("datetime64[s]")
        return (moments - moments.astype("datetime64[Y]")).astype(float)

    @cached_property
    def levels(self) -> Values:
        model = self.story.fitted.model
        levels = model.scale.back(model.level.mean[-1] + self.found.effect(self._positions))
        return self.story.fitted.without_pattern(levels, model.level.middle[-1], levels.mean())

    @cached_property
    def names(self) -> list[str]:
        calendar, cycle = self.story.fitted.series.calendar, self.season.cycle
        if not (calendar.dated and cycle):
            return [f"{calendar.period.one} {place + 1} of the cycle" for place in range(len(self._positions))]
        moments = [moment_of(time) for time in calendar.times(self._positions).tolist()]
        if cycle == "day":
            return [f"{moment:%H:%M}" for moment in moments]
        if cycle == "week":
            return [
                WEEKDAY_NAMES[each.weekday()] + (f" {each:%H:%M}" if calendar.step < DAY else "") for each in moments
            ]
        if calendar.grain == "quarter":
            return [f"Q{(moment.month + 2) // 3}" for moment in moments]
        parts = ("",) * 3 if calendar.months else ("early ", "mid-", "late ")
        return [parts[min(each.day // 11, 2)] + MONTH_NAMES[each.month - 1] for each in moments]

    def _against_average(self, place: int) -> str:
        average, level = self.levels.mean(), self.levels[place]
        return f"{self.story.speech.change(average, level)} {'above' if level > average else 'below'} average"

    @cached_property
    def _weekend(self) -> str:
        """Empty unless Saturday and Sunday stand clear of all other days."""
        if self.names != list(WEEKDAY_NAMES):
            return ""
        week, weekend = self.levels[:5], self.levels[5:]
        if max(week.min() - weekend.max(), weekend.min() - week.max()) < np.ptp(self.levels) / 3:
            return ""
        change = self.story.speech.change(week.mean(), weekend.mean())
        return f"{change} {'lower' if weekend.mean() < week.mean() else 'higher'}"

    @property
    def brief(self) -> str:
        return f"Weekends {self._weekend}" if self._weekend else f"Highest: {self.names[self.levels.argmax()]}"

    @property
    def sentence(self) -> str:
        if self._weekend:
            return f"Weekends are {self._weekend} than weekdays."
        high, low = int(self.levels.argmax()), int(self.levels.argmin())
        highest = f"{capitalised(self.names[high])} is highest, at {self._against_average(high)}"
        return f"{highest}, and {self.names[low]} lowest, at {self._against_average(low)}."

    def panel(self) -> Panel:
        speech, average = self.story.speech, self.levels.mean()
        relative = speech.relative and average > 0
        heights = self.levels / average - 1 if relative else self.levels - average
        unit = LIFT if relative else replace(speech.unit, change=True)
        y = Axis.around(heights.min(), heights.max(), "Against the average", unit, 0.1)
        places, x = self._across()
        shape: Mark = Bars("pattern", places, heights, 0.7) if x.categories else Curve("pattern", places, heights)

        def read(place: float, _: float) -> str:
            nearest = int(abs(places - place).argmin())
            return f"{capitalised(self.names[nearest])}: {self._against_average(nearest)}"

        return Panel(
            x, y, [shape, Rule("average", 0.0, False, role=MarkRole.FAINT)], capitalised(self.season.words), read
        )

    def _across(self) -> tuple[Values, Axis]:
        calendar, count = self.story.fitted.series.calendar, len(self.names)
        named = calendar.dated and self.season.cycle
        if count <= _MOST_BARS:
            names = [
                (name if ":" in name else re.split("[ -]", name)[-1][:3]) if named else name.split()[1]
                for name in self.names
            ]
            return np.arange(float(count)), Axis(-0.6, count - 0.4, categories=names)
        if not named:
            return np.arange(1.0, count + 1), Axis(1, count, f"{capitalised(calendar.period.one)} of the cycle")
        seconds = self._within(calendar.times(self._positions))
        if self.season.cycle == "year":
            return seconds, Axis(0, YEAR - DAY, dates=True, yearless=True)
        if self.season.cycle == "day":
            return seconds / HOUR, Axis(0, 24, "Hour of the day")
        return seconds / DAY, Axis(0, 7, "Days from the start of Monday")


def patterns(story: Story) -> list[Pattern]:
    return [Pattern(story, *each) for each in story.fitted.seasons]


def pattern_figure(found: list[Pattern]) -> Figure:
    description = "How far each part of the cycle lies from the average."
    return Figure([each.panel() for each in found], description, (1,) * len(found))


def pattern_page(found: list[Pattern]) -> Page:
    return Page(pattern_figure(found), caption=" ".join(each.sentence for each in found))
