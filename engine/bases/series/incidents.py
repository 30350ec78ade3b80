"""What happened in a series, as a person would list it: a dip with a start and an end is one episode."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from engine.bases.series.fitting import FittedSeries
from engine.bases.series.speech import Speech, percentage
from engine.beliefs.odds import LOG_ODDS_TO_CLAIM
from engine.contract.claims import Claim
from engine.exact.state_space.results import Incident
from engine.wording.chances import shortened
from engine.wording.nouns import capitalised

_CLAIMS = {"step": "step", "turn": "turn", "outlier": "unusual"}
_CLEAR = 2.0  # sds
_LONGEST_NAME = 24
_LASTING = 7  # rows that must follow a step before it is called so
_LEFT_OVER = 0.35  # of a step: a second that undoes all but this share of it ends a spell
_LONGEST_SPELL = 0.3  # of the series
_MOST_RISE = 5  # times the level, beyond which a percentage says little
_LEVELLED = 0.15  # of the slope before
Kind = Literal["step", "turn", "spell", "unusual"]


@dataclass(frozen=True, eq=False)
class Episode:
    """It affects the points from `first` to `last`. For a turn, `before` and `after` are the growth in a step."""

    kind: Kind
    first: int
    last: int
    before: float
    after: float
    incidents: Sequence[Incident]

    @property
    def up(self) -> bool:
        return self.after > self.before

    @property
    def known(self) -> bool:
        """Whether it is an event that the user stated."""
        return self.incidents[0].known

    @property
    def claimed(self) -> bool:
        return _is_claimed(self.incidents[0])

    @property
    def chance(self) -> float:
        return min(each.chance for each in self.incidents)

    @property
    def weight(self) -> tuple[bool, float]:
        """By which the most important come first."""
        return self.kind != "unusual", max(each.log_odds for each in self.incidents)


def _is_claimed(incident: Incident) -> bool:
    """A stated event may turn out to have changed nothing."""
    return not incident.known or abs(incident.size) > _CLEAR * incident.size_sd


def _undoes(second: Incident, first: Incident, rows: int) -> bool:
    slack = max(_LEFT_OVER * abs(first.size), 2 * math.hypot(first.size_sd, second.size_sd))
    soon = second.row - first.row <= _LONGEST_SPELL * rows
    found = not (first.known or second.known)
    return found and soon and first.size * second.size < 0 and abs(first.size + second.size) <= slack


def episodes(incidents: Sequence[Incident], rows: int) -> list[Episode]:
    """In time order."""
    found = [
        Episode("turn", each.row, rows - 1, each.before, each.after, [each])
        for each in incidents
        if each.kind == "turn"
    ]
    steps = [each for each in incidents if each.kind == "step"]
    while steps:
        step = steps.pop(0)
        if steps and _undoes(steps[0], step, rows):
            end = steps.pop(0)
            found.append(Episode("spell", step.row, end.row - 1, step.before, step.after, [step, end]))
        else:
            found.append(
                Episode("step", step.row, steps[0].row - 1 if steps else rows - 1, step.before, step.after, [step])
            )
    runs: list[list[Incident]] = []
    for outlier in (each for each in incidents if each.kind == "outlier"):
        if runs and runs[-1][-1].row == outlier.row - 1 and runs[-1][-1].size * outlier.size > 0:
            runs[-1].append(outlier)
        else:
            runs.append([outlier])
    for run in runs:
        before, after = np.mean([(each.before, each.after) for each in run], axis=0).tolist()
        found.append(Episode("spell" if len(run) > 1 else "unusual", run[0].row, run[-1].row, before, after, run))
    return sorted(found, key=lambda each: each.first)


@dataclass(frozen=True, eq=False)
class Story:
    """What a fit found, in claims and in words."""

    fitted: FittedSeries
    speech: Speech

    @cached_property
    def episodes(self) -> list[Episode]:
        return episodes(self.fitted.model.incidents, len(self.fitted.series))

    @cached_property
    def likely_turn(self) -> Episode | None:
        """Where the slope has clearly changed, but may have done so by degrees."""
        model = self.fitted.model
        turn = model.hinted_turn
        has_turn = any(each.kind == "turn" for each in self.episodes)
        if turn is None or has_turn or model.bending_log_odds < LOG_ODDS_TO_CLAIM:
            return None
        return episodes([turn], len(self.fitted.series))[0]

    def bend(self) -> str:
        """A sentence on the likely turn, if there is one."""
        turn = self.likely_turn
        return f"{self.sentence(turn, '')}, though it may have done so gradually." if turn else ""

    def key(self, row: int) -> str:
        series = self.fitted.series
        return series.calendar.key(series.times[row])

    @cached_property
    def claims(self) -> list[Claim]:
        model = self.fitted.model
        claims = [Claim(_CLAIMS[each.kind], (self.key(each.row),)) for each in model.incidents if _is_claimed(each)]
        claims += [Claim("trend")] if model.trend_log_odds > LOG_ODDS_TO_CLAIM else []
        return claims + [Claim("season", (str(season.rows),)) for season, _ in self.fitted.seasons]

    def name(self, episode: Episode) -> str:
        """Such as "Lasting drop"."""
        if episode.known:
            return shortened(self.fitted.known_steps.get(episode.first, "Event"), _LONGEST_NAME)
        if episode.kind == "turn":
            return f"Turn {'upwards' if episode.up else 'downwards'}"
        if episode.kind == "unusual":
            return f"Unusually {'high' if episode.up else 'low'} {self.fitted.series.calendar.period.one}"
        if episode.kind == "spell":
            return "Surge" if episode.up else "Dip"
        name = "rise" if episode.up else "drop"
        return f"Lasting {name}" if episode.last - episode.first + 1 >= _LASTING else capitalised(name)

    def size(self, episode: Episode) -> str:
        """With its sign. That of a turn is the growth before and after."""
        if episode.kind == "turn":
            level = float(self.fitted.model.level.middle[episode.first])
            return self.growths(episode.before, episode.after, level)
        return f"{'+' if episode.up else '−'}{self.speech.change(episode.before, episode.after)}"

    def title(self, episode: Episode) -> str:
        """Such as "Lasting drop of 15%"."""
        if episode.known:
            return f"{self.name(episode)}: {self.size(episode) if episode.claimed else 'no clear change'}"
        if episode.kind in ("turn", "unusual"):
            return self.name(episode)
        return f"{self.name(episode)} of {self.speech.change(episode.before, episode.after)}"

    def when(self, episode: Episode) -> str:
        """Such as "From 12 Oct 2026" or "10 to 16 Jun 2025"."""
        calendar, times = self.fitted.series.calendar, self.fitted.series.times
        if episode.kind in ("spell", "unusual"):
            return capitalised(calendar.span(times[episode.first], times[episode.last]))
        return f"From {'about ' if self._is_vague(episode) else ''}{calendar.name(times[episode.first])}"

    def _is_vague(self, episode: Episode) -> bool:
        return episode.incidents[0].last - episode.incidents[0].first > 2

    def sentence(self, episode: Episode, subject: str) -> str:
        """Without its full stop, such as "They fell by 15% on 12 Oct 2026"."""
        calendar, times = self.fitted.series.calendar, self.fitted.series.times
        time = times[episode.first]
        at = f"around {calendar.name(time)}" if self._is_vague(episode) else calendar.at(time)
        if episode.kind == "turn":
            turned = f"turned {'upwards' if episode.up else 'downwards'}"
            levelled = abs(episode.after) < _LEVELLED * abs(episode.before)
            return f"The trend {'levelled off' if levelled else turned} {at}, from {self.size(episode)}"
        values = self.fitted.series.values
        if episode.kind == "step" and episode.before > 0 and not values[episode.first : episode.last + 1].any():
            return f"{capitalised(subject)} fell to zero {at}"
        change = self.speech.change(episode.before, episode.after)
        if episode.kind == "step":
            return f"{capitalised(subject)} {'rose' if episode.up else 'fell'} by {change} {at}"
        when = at if episode.first == episode.last else f"from {calendar.span(time, times[episode.last])}"
        was = "were" if self.speech.plural else "was"
        return f"{capitalised(subject)} {was} {change} {'higher' if episode.up else 'lower'} than usual {when}"

    @cached_property
    def growth_period(self) -> tuple[float, str]:
        """The steps over which growth is told, and the words for them, such as "a month"."""
        series = self.fitted.series
        for period, words in (("hour", "an hour"), ("day", "a day"), ("month", "a month"), ("year", "a year")):
            steps = series.calendar.steps_in(period) or 0
            if steps >= 4 or (period == "year" and steps):
                fits = steps <= np.ptp(series.positions) or series.calendar.period.one == "row"
                return (steps, words) if fits else (1.0, f"per {series.calendar.period.one}")
        return 1.0, "per row"

    def growth(self, growth: float, level: float, *, per: bool = True) -> str:
        """That of one step, told as "+1.3% a month"."""
        steps, words = self.growth_period
        moved = growth * steps
        if self.speech.relative and level > max(-moved, 0):
            size = percentage(round(abs(moved) / level, 5))
        else:
            size = self.speech.difference(abs(moved))
        sign = "" if size.split()[0] in ("0", "0%") else "−" if moved < 0 else "+"
        return f"{sign}{size}{f' {words}' if per else ''}"

    def growths(self, first: float, second: float, level: float, *, per: bool = True) -> str:
        """Such as "+1% to +1.7% a month"."""
        fall, rise = np.array([-min(first, second), max(first, second)]) * self.growth_period[0]
        level = level if level > max(fall, rise / _MOST_RISE) else 0.0  # so that both are told alike
        start = self.growth(first, level, per=False).split()[0]
        return f"{start} to {self.growth(second, level, per=per)}"
