"""Words and pictures for dated rows whose level drifts or has a season."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from engine.beliefs.belief import Belief
from engine.contract.assumptions import Seen
from engine.contract.finding import KeyFigure
from engine.errors import InputError
from engine.figures.figure import Figure
from engine.inputs.question import Question, QuestionInput
from engine.observations.departures.checking import Examinable
from engine.observations.departures.pictures import spread_picture
from engine.observations.kind import Phrases
from engine.views.prediction import PredictiveCheck
from engine.views.summary import Summary, key_figure
from engine.wording.amounts import amount, priced
from engine.wording.nouns import capitalised

if TYPE_CHECKING:
    from engine.bases.one_parameter.course import Course
    from engine.bases.one_parameter.dated_rows import DatedRows

_CLEAR = 0.025
_CROWDED = 100  # points, from which a pattern would blur into a band, and is taken out


@dataclass(frozen=True)
class NowWords:
    """The overall figure beside the level now."""

    course: "Course"
    overall: Summary
    now: Summary
    phrases: Phrases

    @property
    def clear(self) -> bool:
        return self.course.rows.drift is Seen.YES

    def headline(self) -> str:
        opening, ending = self.phrases.estimate
        overall, now = (amount(each.about, self.phrases.measured_in) for each in (self.overall, self.now))
        differs = not _CLEAR < self.now.quantity.belief.cdf(self.overall.median) < 1 - _CLEAR
        return f"{opening} {overall}{ending} overall, {'but' if differs else 'and'} {now} now."

    def detail(self) -> str:
        likely = priced(self.now.likely, self.phrases.measured_in)
        if self.clear:
            return f"It has moved, and is now {likely}. The overall figure is its average over the dates seen."
        now = amount(self.now.about, self.phrases.measured_in)
        return f"That is its average over the dates seen. It may have moved, and is now {now}, {likely}."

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
    from engine.beliefs.approximate import CLOSE_TO_DRAWS, written  # not needed for the first plot

    try:
        return written(belief, CLOSE_TO_DRAWS).text(6)
    except InputError:  # most draws have one value
        return f"Normal({belief.mean:.6g}, {max(belief.sd or 0.0, 1e-12):.6g})"


def _steady_picture(kind: Examinable, rows: "DatedRows") -> Figure:
    return spread_picture(kind, rows.observed, "", codes=rows.periods.codes, times=rows.periods.starts)


def level_picture(kind: Examinable, rows: "DatedRows") -> Figure:
    if not rows.moves:
        return _steady_picture(kind, rows)
    from engine.bases.series.views import level_figure  # steady rows never need it

    return level_figure(rows.story(rows.fitted()))


def season_picture(kind: Examinable, rows: "DatedRows") -> Figure:
    if not rows.seasons_seen:
        return _steady_picture(kind, rows)
    from engine.bases.series.patterns import pattern_figure, patterns  # not needed for the first plot

    return pattern_figure(patterns(rows.story(rows.fitted()))[:1])


def course_check(course: "Course", label: str, interval: float, size: float) -> PredictiveCheck:
    """For the Prediction tab: where the prediction starts from."""
    from engine.bases.series.views import level_panel  # not needed for the first plot

    panel = level_panel(course.rows.story(course.fitted, label), interval, as_seen=len(course.rows.series) < _CROWDED)
    panel = replace(panel, x=replace(panel.x, zooms=False), title="The level over time")
    return PredictiveCheck(panel, course.when(size))
