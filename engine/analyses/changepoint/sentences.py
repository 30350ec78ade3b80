"""What changed, and when, in plain words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from engine.bases.series.incidents import Episode, Story
from engine.bases.series.patterns import patterns
from engine.beliefs.odds import LOG_ODDS_TO_CLAIM
from engine.contract.finding import KeyFigure
from engine.exact.state_space.results import StrongestStep
from engine.views.summary import MEDIAN_TIP, Summary
from engine.wording.nouns import Noun, capitalised
from engine.wording.numbers import PERCENT, chance

_MOST_TOLD = 2  # beside the one in the headline
_FEW_POINTS = 15


@dataclass(frozen=True, eq=False)
class ChangeWording:
    """`before` and `after` are the levels on each side of the strongest `step`."""

    story: Story
    step: StrongestStep
    before: Summary
    after: Summary

    @cached_property
    def changes(self) -> list[Episode]:
        """The main one first. What lasts matters more than what has passed."""
        found = [each for each in self.story.episodes if each.incidents[0].kind != "outlier" and each.claimed]
        return sorted(found, key=lambda each: (each.kind != "spell", each.weight), reverse=True)

    @property
    def stepped(self) -> bool:
        return any(each.kind != "turn" for each in self.changes)

    @property
    def _hinted(self) -> bool:
        return not (self.changes or self.story.likely_turn) and self.step.log_factor > 0

    @property
    def _likeliest(self) -> float:
        return float(self.story.fitted.series.times[self.step.row])

    @cached_property
    def _overall(self) -> float:
        """The level's growth in one step, from end to end."""
        fitted = self.story.fitted
        level = fitted.model.level.middle
        return float((level[-1] - level[0]) / np.ptp(fitted.series.positions))

    @property
    def _trending(self) -> bool:
        return self.story.fitted.model.trend_log_odds > LOG_ODDS_TO_CLAIM

    @property
    def _wandering(self) -> bool:
        return self.story.fitted.model.wandering_log_odds > LOG_ODDS_TO_CLAIM

    def headline(self) -> str:
        speech = self.story.speech
        if self.changes:
            count = len(self.changes)
            among = f", one of {Noun.of('change').spelt_out(count)}" if count > 1 else ""
            return f"{self.story.sentence(self.changes[0], speech.subject)}{among}."
        subject = capitalised(speech.subject)
        if self.story.likely_turn:
            return f"The trend in {speech.subject} changed, with no clear sudden jump."
        if self._trending:
            moved = "rose" if self._overall > 0 else "fell"
            pace = "over time" if self.story.fitted.model.bending_log_odds > 0 else "steadily"
            return f"{subject} {moved} {pace}, with no clear sudden change."
        if self._wandering:
            return f"{subject} {'wander' if speech.plural else 'wanders'} up and down, with no clear sudden change."
        return f"There is no good evidence that {speech.subject} changed."

    def _levels(self, joint: str) -> str:
        spread = max(self.before.spread, self.after.spread, abs(self.after.median - self.before.median) / 1000)
        speech = self.story.speech
        return f"{speech.number(self.before.median, spread)}{joint}{speech.level(self.after.median, spread)}"

    def _ranges(self) -> str:
        sides = (side.quantity.belief.eti(side.interval) for side in (self.before, self.after))
        return " → ".join(self.story.speech.range(*ends) for ends in sides)

    def _others(self) -> str:
        told = sorted(self.changes[1 : 1 + _MOST_TOLD], key=lambda each: each.first)
        sentences = [f"{self.story.sentence(each, self.story.speech.pronoun)}." for each in told]
        return " ".join([*sentences, *(["All changes lists the rest."] if self.changes[1 + _MOST_TOLD :] else [])])

    def _without_change(self) -> str:
        series, model = self.story.fitted.series, self.story.fitted.model
        if np.ptp(series.levels) == 0:
            return "Every row is the same."
        if self.story.likely_turn:
            return self.story.bend()
        if self._hinted:
            where = f"{series.calendar.at(self._likeliest)}, from about {self._levels(' to ')}"
            if self._wandering:
                return f"The sharpest move is {where}, which is not far beyond its usual ups and downs."
            return f"There is a hint of a step {where}, but a gradual move or chance could explain it."
        if len(series) < _FEW_POINTS:
            return f"With only {series.calendar.stretch(len(series))}, a change would have to be large to show."
        if self._trending or self._wandering:
            return ""
        if model.moving_log_odds > LOG_ODDS_TO_CLAIM:
            return "The level has moved, but the rows do not say whether it did so at once or by degrees."
        level = self.story.speech.level(float(np.median(model.level.middle)), self.before.spread / 2)
        aside = ", apart from the pattern" if patterns(self.story) else ""
        return f"A steady level of about {level} explains the {series.calendar.stretch(len(series))}{aside}."

    def detail(self) -> str:
        said = self._others() if self.changes else self._without_change()
        if len(self.changes) == 1 and self.changes[0].kind == "step":
            said = f"The level went from about {self._levels(' to ')}."
        return " ".join(filter(None, [said, self.story.fitted.series.note]))

    def _count_figure(self) -> KeyFigure:
        period = self.story.fitted.series.calendar.period
        odd = sum(each.kind == "outlier" for each in self.story.fitted.model.incidents)
        unusual = Noun(f"unusual {period.one}", f"unusual {period.many}").spelt_out(odd)
        tip = "Steps, turns, dips and surges that trend, pattern and wandering do not explain."
        none = "Nothing sudden" if self.story.likely_turn else "Nothing"
        return KeyFigure("Changes found", f"{len(self.changes) or none}", tip, f"and {unusual}" if odd else "")

    def _date_figure(self) -> KeyFigure:
        series = self.story.fitted.series
        reach = self.before.interval / 2
        first, last = series.times[np.searchsorted(self.step.chances.cumsum(), [0.5 - reach, 0.5 + reach - 1e-9])]
        tip = f"The first {series.calendar.period.one} at the new level, and its {PERCENT.exact(2 * reach)} range."
        label = "Likeliest start" if self.stepped else "Likeliest start, if so"
        within = series.calendar.span(first, last) if first < last else ""
        return KeyFigure(label, capitalised(series.calendar.name(self._likeliest)), tip, within)

    def _main_figures(self) -> list[KeyFigure]:
        """Of the change in the headline."""
        main, speech = self.changes[0], self.story.speech
        series = self.story.fitted.series
        start = main.incidents[0]
        earliest, first, latest = series.times[[start.first, start.row, start.last]]
        within = series.calendar.span(earliest, latest) if earliest < latest else ""
        name = capitalised(series.calendar.name(first))
        when = KeyFigure(self.story.name(main), name, "When it most likely began, and its 95% range.", within)
        if main.kind == "turn":
            return [when]
        levels = " → ".join(
            speech.number(each, abs(main.after - main.before) / 4) for each in (main.before, main.after)
        )
        label = "Before and during" if main.kind == "spell" else "Before and after"
        return [when, KeyFigure(label, levels, MEDIAN_TIP, speech.per.strip())]

    def _trend_figures(self) -> list[KeyFigure]:
        story = self.story
        if turn := next((each for each in self.changes if each.kind == "turn"), story.likely_turn):
            return [KeyFigure("Trend, before and after", story.size(turn), "How fast the level was moving.")]
        if not self._trending:
            return []
        level = story.fitted.model.level.middle
        growth = float(np.median(np.diff(level) / np.diff(story.fitted.series.positions)))
        value = story.growth(growth if self.changes else self._overall, float(np.median(level)))
        return [KeyFigure("Trend", value, "How fast the level usually moved, apart from any step.")]

    def key_figures(self) -> list[KeyFigure]:
        figures = [self._count_figure()]
        if np.ptp(self.story.fitted.series.levels) == 0:
            return figures
        if [each.kind for each in self.changes] != ["step"] and self.changes:
            figures += self._main_figures()
        elif self.stepped or self._hinted:
            label = "Before and after" if self.stepped else "Before and after, if so"
            figures += [self._date_figure(), KeyFigure(label, self._levels(" → "), MEDIAN_TIP, self._ranges())]
        figures += self._trend_figures()
        if len(figures) < 4 and not self._wandering and [each.kind for each in self.changes] in ([], ["step"]):
            sure = chance(float(expit(self.step.log_odds))).replace("more than", "over").replace("less than", "under")
            figures.append(KeyFigure("Chance of a step", capitalised(sure), "Against trend, wandering and noise."))
        return figures
