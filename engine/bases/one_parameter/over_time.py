"""Words and pictures for dated rows whose level drifts or has a season."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from engine.beliefs.belief import Belief
from engine.contract.finding import KeyFigure
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, Mark, Points, Role, Rule
from engine.inputs.question import Question, QuestionInput
from engine.observations.kind import Phrases
from engine.views.bands import band_marks
from engine.views.prediction import PredictiveCheck
from engine.views.summary import Summary, key_figure
from engine.wording.amounts import amount, priced
from engine.wording.dates import MONTH_NAMES, WEEKDAY_NAMES, moment_of
from engine.wording.nouns import capitalised

if TYPE_CHECKING:
    from engine.bases.one_parameter.course import Course
    from engine.bases.one_parameter.dated_rows import DatedRows
    from engine.bases.series.calendar import Season
    from engine.exact.state_space.results import Band

_CLOSE_TO_DRAWS = 0.02  # in any cumulative probability, which is about the draws' own error
_CLEAR = 0.025


@dataclass(frozen=True)
class NowWords:
    """The overall figure beside the level now."""

    course: "Course"
    overall: Summary
    now: Summary
    phrases: Phrases

    def headline(self) -> str:
        opening, ending = self.phrases.estimate
        overall, now = (amount(each.about, self.phrases.measured_in) for each in (self.overall, self.now))
        differs = not _CLEAR < self.now.quantity.belief.cdf(self.overall.median) < 1 - _CLEAR
        return f"{opening} {overall}{ending} overall, {'but' if differs else 'and'} {now} now."

    def detail(self) -> str:
        likely = priced(self.now.likely, self.phrases.measured_in)
        return f"It has moved, and is now {likely}. The overall figure is its average over the dates seen."

    def key_figures(self, asking: QuestionInput, question: Question | None) -> list[KeyFigure]:
        series = self.course.rows.series
        last = series.calendar.at(series.times[-1])
        figures = [
            key_figure(self.now.named("Now"), f"The level {last}, without season or noise."),
            key_figure(self.overall.named("Overall"), "The average over the dates seen."),
        ]
        if question:
            now, overall = (question.answer(each.quantity.belief) for each in (self.now, self.overall))
            figures.append(KeyFigure(f"{asking.label(question)} now", capitalised(now), range=f"overall, {overall}"))
        return figures


def as_written(belief: Belief) -> str:
    from engine.beliefs.approximate import written  # not needed for the first plot

    return written(belief, _CLOSE_TO_DRAWS).text(6)


def _level_panel(rows: "DatedRows", level: "Band | None", interval: float, label: str = "") -> Panel:
    series = rows.series
    marks: list[Mark] = [Points("seen", series.times, series.levels, 5 if len(series) < 150 else 3, role=Role.DATA)]
    if level is None:
        marks.append(Rule("average", series.values.sum() / series.sizes.sum(), vertical=False, role=Role.GUIDE))
    else:
        low, high = level.interval(interval)
        marks += band_marks(series.times, (low, level.middle, high))

    def read(time: float, _: float) -> str:
        at = int(np.abs(series.times - time).argmin())
        return f"{series.calendar.name(series.times[at])}\n{rows.unit.exact(series.levels[at], 4)}"

    heights = Axis.around(series.levels.min(), series.levels.max(), label, rows.unit)
    return Panel(series.calendar.axis(series.times), heights, marks, readout=read)


def level_picture(rows: "DatedRows", with_level: bool) -> Figure:
    panel = _level_panel(rows, rows.fit().level if with_level else None, 0.95)
    line = "the underlying level" if with_level else "their average"
    return Figure([replace(panel, x=replace(panel.x, zooms=False))], f"A dot for each date. The line is {line}.")


def season_picture(rows: "DatedRows", season: "Season") -> Figure:
    """The average on each weekday, in each month, or at each hour."""
    series = rows.series
    moments = [moment_of(time) for time in series.times]
    places, names, each = {
        "day": ([moment.hour for moment in moments], [f"{hour}h" for hour in range(24)], "hour"),
        "week": ([moment.weekday() for moment in moments], WEEKDAY_NAMES, "weekday"),
        "year": ([moment.month - 1 for moment in moments], MONTH_NAMES, "month"),
    }[season.cycle]
    present, codes = np.unique(places, return_inverse=True)
    averages = np.bincount(codes, series.values) / np.bincount(codes, series.sizes)
    overall = series.values.sum() / series.sizes.sum()
    bars = Bars("averages", np.arange(len(present), dtype=float), averages - overall, base=overall, role=Role.DATA)
    across = Axis(-0.6, len(present) - 0.4, categories=[names[place][:3] for place in present])
    panel = Panel(across, Axis.around(averages.min(), averages.max(), unit=rows.unit), [bars])
    return Figure([panel], f"The average for each {each}, above or below that of all the rows.")


def course_check(course: "Course", label: str, interval: float, size: float) -> PredictiveCheck:
    """For the Prediction tab: where the prediction starts from."""
    panel = replace(_level_panel(course.rows, course.fit.level, interval, label), title="The level over time")
    return PredictiveCheck(panel, course.when(size))
