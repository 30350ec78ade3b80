"""The finding of tracking in words and key figures."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.analyses.tracking.outlook import Outlook
from engine.bases.series.incidents import Episode
from engine.bases.series.speech import Speech
from engine.beliefs.odds import LOG_ODDS_TO_CLAIM
from engine.contract.claims import Claim
from engine.contract.finding import KeyFigure
from engine.figures.marks import Values
from engine.wording.amounts import priced
from engine.wording.dates import WEEKDAY_NAMES, moment_of
from engine.wording.nouns import capitalised
from engine.wording.numbers import PERCENT, PLAIN, chance

_SURE = 0.95  # of the direction of a trend
_FLAT, _SLOW, _FAST = 0.002, 0.03, 0.15  # of the level, in a month


@dataclass(frozen=True, eq=False)
class TrackingWording:
    outlook: Outlook

    @property
    def speech(self) -> Speech:
        return self.outlook.story.speech

    def ends(self, draws: Values) -> tuple[float, float, float]:
        """The low end, the median and the high end."""
        reach = self.outlook.interval / 2
        low, middle, high = np.quantile(draws, [0.5 - reach, 0.5, 0.5 + reach]).tolist()
        return low, middle, high

    @cached_property
    def now(self) -> tuple[float, float, float]:
        return self.ends(self.outlook.story.fitted.model.now)

    @cached_property
    def direction(self) -> int:
        """Of the trend now, or 0 unless there clearly is one."""
        model = self.outlook.story.fitted.model
        shown = model.trend_log_odds > LOG_ODDS_TO_CLAIM or any(each.kind == "turn" for each in model.incidents)
        return shown * (int((model.growth > 0).mean() > _SURE) - int((model.growth < 0).mean() > _SURE))

    @property
    def claims(self) -> list[Claim]:
        return list(dict.fromkeys([*self.outlook.story.claims, *([Claim("trend")] if self.direction else [])]))

    @cached_property
    def _is_flat(self) -> bool:
        """Whether any trend is too slight to matter, which says more than that none is clear."""
        story = self.outlook.story
        low, _, high = self.ends(story.fitted.model.growth)
        steps = story.fitted.series.calendar.steps_in("month") or math.inf
        slight = self.speech.relative and max(-low, high) < _FLAT * self.now[1] / steps
        return not self.direction and (slight or low == high)

    def _heading(self) -> str:
        if self._is_flat:
            return " and holding steady"
        if not self.direction:
            earlier = Claim("trend") in self.outlook.story.claims
            return ", with no clear trend at present" if earlier else ", with no clear trend"
        story = self.outlook.story
        word = ("growing" if self.speech.plural else "rising") if self.direction > 0 else "falling"
        steps = story.fitted.series.calendar.steps_in("month")
        if not (steps and steps > 4 and self.speech.relative and self.now[1] > 0):
            return f" and {word}"
        pace = abs(float(np.median(story.fitted.model.growth))) * steps / self.now[1]
        return f" and {word}{' slowly' if pace < _SLOW else ' fast' if pace > _FAST else ''}"

    def headline(self) -> str:
        speech = self.speech
        low, middle, high = self.now
        at = "running at" if speech.plural and speech.per else "now"
        level = speech.level(middle, (high - low) / 2)
        aside = "seasons aside, " if self.outlook.story.fitted.yearly else ""
        return capitalised(f"{aside}{speech.subject} {speech.verb} {at} about {level}{self._heading()}.")

    @cached_property
    def _latest(self) -> Episode | None:
        """That which the last point is a part of, if that point is itself out of line."""
        story = self.outlook.story
        last = len(story.fitted.series) - 1
        return next(
            (
                each
                for each in story.episodes
                if each.kind != "turn" and each.claimed and each.incidents[-1].row == last and each.last == last
            ),
            None,
        )

    def _main_episode(self) -> str:
        """The last lasting change, which the level now rests on."""
        story = self.outlook.story
        lasting = [
            each
            for each in story.episodes
            if each.kind in ("step", "turn") and each.claimed and each is not self._latest
        ]
        if not lasting:
            return story.bend()
        episode = lasting[-1]
        still = episode.kind == "step" and not episode.up and self.now[2] < episode.before
        ending = f" and {'have' if self.speech.plural else 'has'} not made up the loss" if still else ""
        return f"{story.sentence(episode, self.speech.pronoun)}{ending}."

    @property
    def _may_last(self) -> bool:
        """Whether the range of the level reaches at least half way to the unusual last point."""
        assert self._latest is not None
        low, middle, high = self.now
        return max(high - middle, middle - low) > abs(self._latest.after - self._latest.before) / 2

    def detail(self) -> str:
        unusual = self.last_point() if self._latest else ""
        doubt = "The next rows will tell whether that lasts." if unusual and self._may_last else ""
        return " ".join(filter(None, [unusual, doubt, self._main_episode(), self.outlook.series.note]))

    @cached_property
    def _last(self) -> tuple[str, str, str] | None:
        """A word for the last point, its value, and the expected range. None if it is left out, or a yes or no."""
        fitted = self.outlook.story.fitted
        if not fitted.used[-1] or (fitted.series.kind == "rate" and fitted.series.sizes[-1] == 1):
            return None
        low, high = (float(each[-1]) for each in fitted.foreseen(self.outlook.interval))
        seen = float(fitted.series.levels[-1])
        if self._latest:
            word = f"unusually {'high' if self._latest.up else 'low'}"
        else:
            word = "normal" if self._is_within(seen, low, high) else f"a little {'high' if seen > high else 'low'}"
        if fitted.series.added:  # as it stands in the table, and not scaled to a whole period
            seen, low, high = float(fitted.series.values[-1]), *(fitted.series.sizes[-1] * each for each in (low, high))
        whole = fitted.series.kind == "counts" and seen.is_integer()
        if whole:
            return word, PLAIN.exact(seen), f"{round(low):,} to {round(high):,}"
        return word, self.speech.number(seen, (high - low) / 2), self.speech.range(low, high)

    def _is_within(self, seen: float, low: float, high: float) -> bool:
        """Events come in whole numbers, so a range that ends at 0.3 of one holds 0."""
        series = self.outlook.series
        half = 0 if series.kind == "measurement" else 0.5 / series.sizes[-1]
        return low - half <= seen <= high + half

    @property
    def _for_its_kind(self) -> str:
        fitted = self.outlook.story.fitted
        cycles = {season.cycle for season, _ in fitted.seasons}
        if "week" in cycles and fitted.series.calendar.dated and "day" not in cycles:
            return f" for a {WEEKDAY_NAMES[moment_of(fitted.series.times[-1]).weekday()]}"
        return " for the time of day" if "day" in cycles else " for the time of year" if "year" in cycles else ""

    def last_point(self) -> str:
        story = self.outlook.story
        series = story.fitted.series
        name = f"The last {series.calendar.period.one}, {series.calendar.name(series.times[-1])},"
        if self._last is None:
            return "" if story.fitted.used[-1] else f"{name} is left out."
        word, value, expected = self._last
        verb = "is so far" if series.is_under_way else "was"
        return f"{name} {verb} {word}{self._for_its_kind}: {value}, where {expected} was expected."

    def amount(self, value: float, spread: float) -> str:
        """Of what the target is for."""
        return self._total(value, spread) if self.outlook.of_total else self.speech.number(value, spread)

    def _total(self, value: float, spread: float) -> str:
        place = 10.0 ** max(math.floor(math.log10(spread or 1)) - (f"{spread:e}"[0] in "123"), 0)
        whole = self.outlook.series.kind != "measurement" or spread >= 10
        text = PLAIN.exact(round(value / place) * place) if whole else PLAIN.estimate(value, spread)
        return priced(text, self.speech.measured_in)

    @property
    def target(self) -> str:
        assert self.outlook.threshold is not None
        unit = PLAIN if self.outlook.of_total else self.speech.unit
        return priced(unit.exact(self.outlook.threshold), self.speech.measured_in)

    @property
    def end(self) -> str:
        return self.outlook.series.calendar.name(self.outlook.end)

    @property
    def next_stretch(self) -> str:
        return f"next {self.outlook.series.calendar.stretch(self.outlook.horizon)}".replace("next 1 ", "next ")

    def target_sentence(self) -> str:
        outlook = self.outlook
        low, middle, high = self.ends(outlook.aimed_at)
        numbers = [self.amount(each, (high - low) / 2) for each in (middle, low, high)]
        what = "total" if outlook.of_total else "level"
        said = "By {}, the {} should be about {} ({} to {}).".format(self.end, what, *numbers)
        if outlook.chance is None:
            return said
        side = "less" if outlook.below else "more"
        return f"{said} The chance that it is {self.target} or {side} is {chance(outlook.chance)}."

    def _level_figure(self, label: str, ends: tuple[float, float, float], tip: str) -> KeyFigure:
        low, middle, high = ends
        return KeyFigure(
            label, self.speech.level(middle, (high - low) / 2), tip + self._range_tip, self.speech.range(low, high)
        )

    @property
    def _range_tip(self) -> str:
        return f" Beneath it is the central {PERCENT.exact(self.outlook.interval)} interval."

    def _trend_figure(self) -> KeyFigure:
        story, level = self.outlook.story, self.now[1]
        low, middle, high = self.ends(story.fitted.model.growth)
        value = story.growth(middle, level) if self.direction else "Flat" if self._is_flat else "Not clear"
        ends = story.growths(low, high, level, per=not self.direction)
        return KeyFigure(
            "Trend", value, f"How fast the level is moving now.{self._range_tip}", ends if low < high else ""
        )

    def _ahead_figure(self) -> KeyFigure:
        outlook = self.outlook
        if not (outlook.adds_up or outlook.of_total):
            return self._level_figure(
                f"By {self.end}", self.ends(outlook.level_then), "The level expected at that time of year."
            )
        low, middle, high = self.ends(outlook.total)
        total, *ends = (self._total(each, (high - low) / 2) for each in (middle, low, high))
        tip = f"The total up to {self.end}, with patterns and noise.{self._range_tip}"
        return KeyFigure(capitalised(self.next_stretch), f"{total} in all", tip, " to ".join(ends))

    def advice(self) -> str:
        ahead = self._ahead_figure()
        when = f"for the {self.next_stretch}" if self.outlook.adds_up or self.outlook.of_total else f"by {self.end}"
        size = ahead.value
        if self.outlook.series.kind == "counts":
            size = size.replace("in all", self.speech.subject)
        return f"Plan on about {size} {when}, and leave room for anything from {ahead.range}. {self._to_look_into()}"

    def _to_look_into(self) -> str:
        """The unusual last point, or else the step that the level now rests on."""
        calendar, times = self.outlook.series.calendar, self.outlook.series.times
        if self._latest:
            return f"Find out what happened {calendar.at(times[-1])}."
        steps = [each for each in self.outlook.story.episodes if each.kind == "step" and each.claimed]
        if not steps or steps[-1].known:
            return "Add new rows as they come, to see whether anything has changed."
        move = "rise" if steps[-1].up else "drop"
        return f"Find out what caused the {move} around {calendar.name(times[steps[-1].first])}."

    def _last_figures(self) -> list[KeyFigure]:
        outlook = self.outlook
        if outlook.chance is not None:
            value = chance(outlook.chance).replace("less than", "under").replace("more than", "over")
            aim = f"{self.target}{' or less' if outlook.below else ''} by {self.end}"
            return [KeyFigure("Chance of target", value, self.target_sentence(), aim)]
        if self._last is None:
            return []
        word, value, expected = self._last
        period = outlook.series.calendar.period.one
        label = f"This {period} so far" if outlook.series.is_under_way else f"Last {period}"
        if self._for_its_kind.startswith(" for a ") and not outlook.series.is_under_way:
            label += f",{self._for_its_kind.removeprefix(' for')}"  # which explains a figure far from the level
        return [KeyFigure(label, capitalised(word), self.last_point(), f"{value}, against {expected}")]

    def key_figures(self) -> list[KeyFigure]:
        now = self._level_figure("Level now", self.now, "The underlying level, without patterns or noise.")
        return [now, self._trend_figure(), self._ahead_figure(), *self._last_figures()]
