"""The user's question about the future: how far ahead, and the chance of a target by then."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.analyses.tracking.fit import ForecastPaths, Tracked
from engine.analyses.tracking.inputs import AIM, BY, HORIZON, SINCE, TARGET_OF, threshold
from engine.bases.series.incidents import Story
from engine.bases.series.reading import TimeSeries
from engine.contract.finding import HELD_RANGE, Notice, Offer, Picks
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL
from engine.errors import InputError
from engine.figures.marks import Values

_ROUND = {"hour": (6, 12, 24), "day": (3, 7, 14, 28), "week": (2, 4, 8, 13), "month": (3, 6, 12), "quarter": (2, 4)}
_OTHERWISE = (2, 3, 5, 10)
_FARTHEST = 1024  # points
_TIMES_THE_DATA = 5  # beyond which a forecast is refused
_MOST_SHOWN = 128  # points of a forecast that nobody asked for


def default_horizon(series: TimeSeries) -> int:
    """The longest round stretch that is at most half as long as the data."""
    calendar = series.calendar
    rounds = _ROUND.get(calendar.period.one, _OTHERWISE)
    if calendar.period.one == "day" and calendar.cycle == 7:
        rounds = (2, *(weeks * len(calendar.slots) for weeks in (1, 2, 4)))
    return max((count for count in rounds if 2 * count <= len(series)), default=rounds[0])


@dataclass(frozen=True, eq=False)
class Outlook:
    recipe: Recipe
    tracked: Tracked
    story: Story

    @property
    def series(self) -> TimeSeries:
        return self.tracked.fitted.series

    @property
    def interval(self) -> float:
        return INTERVAL.read(self.recipe)

    @cached_property
    def _span(self) -> int:
        return round(np.ptp(self.series.positions)) + 1

    @property
    def farthest(self) -> int:
        return min(_TIMES_THE_DATA * self._span, _FARTHEST)

    @cached_property
    def _steps_to_date(self) -> int | None:
        """0 or fewer if it has passed. A date within a week or a month counts that period in."""
        calendar = self.series.calendar
        if (by := BY.time(self.recipe, calendar)) is None:
            return None
        steps = round(float(calendar.positions(by) - self.series.positions[-1]))
        late = calendar.times(self.series.positions[-1] + steps) > by + 1e-6 * calendar.step
        return steps - 1 if late and calendar.even else steps

    @property
    def passed(self) -> bool:
        return self._steps_to_date is not None and self._steps_to_date < 1

    @cached_property
    def horizon(self) -> int:
        dated = None if self.passed else self._steps_to_date
        count = dated or int(HORIZON.read(self.recipe) or default_horizon(self.series))
        if count > self.farthest:
            stretch = self.series.calendar.stretch
            message = f"{stretch(count)} ahead is too far to forecast from {stretch(self._span)} of data."
            raise InputError(
                f"{message} Look at most {stretch(self.farthest)} ahead.", field=(BY if dated else HORIZON).field
            )
        return count

    @cached_property
    def shown(self) -> int:
        """How many points the plots look ahead, which leaves room to drag the date on."""
        usual = max(min(self._span // 8, _MOST_SHOWN), math.ceil(1.5 * default_horizon(self.series)))
        while usual < 1.1 * self.horizon:
            usual = math.ceil(1.5 * usual)
        return min(usual, self.farthest)

    def prepare_drag(self, picks: Picks) -> None:
        """Once something is grabbed, makes the draws for every date that it could be dragged to."""
        for count in range(1, self.shown + 1) if HELD_RANGE in picks else ():
            self.tracked.paths(count)

    @cached_property
    def paths(self) -> ForecastPaths:
        return self.tracked.paths(self.horizon)

    @property
    def end(self) -> float:
        return float(self.paths.times[self.horizon - 1])

    @property
    def total(self) -> Values:
        return self.paths.totals[:, self.horizon - 1]

    @property
    def level_then(self) -> Values:
        """At that time of year."""
        position = self.series.positions[-1:] + self.horizon
        return self.tracked.fitted.in_season(self.paths.forecast.level[:, self.horizon - 1], position)

    @property
    def adds_up(self) -> bool:
        """Whether a total means anything to the user, as it does for orders but not for temperatures."""
        return self.series.added or self.series.kind == "counts"

    @cached_property
    def counted(self) -> np.ndarray:
        """The points so far that count towards a total."""
        since = SINCE.time(self.recipe, self.series.calendar)
        if since is None:
            return np.empty(0, np.intp)
        calendar, first, following = self.series.calendar, self.series.times[0], self.paths.times[0]
        if not first <= since <= following:
            message = f"A total can be counted from {calendar.name(first)} at the earliest"
            raise InputError(f"{message}, and {calendar.name(following)} at the latest. Change it.", field=SINCE.field)
        return np.flatnonzero(self.series.times >= since)

    @cached_property
    def so_far(self) -> Values:
        """The running total of those points. An unfinished last period is completed as expected."""
        series, rows = self.series, self.counted
        values = series.amounts[rows]
        if len(rows):
            values[-1] += series.unfinished * self.tracked.fitted.model.expected[-1]
        return np.cumsum(values)

    @property
    def banked(self) -> float:
        return float(self.so_far[-1]) if len(self.counted) else 0.0

    @cached_property
    def threshold(self) -> float | None:
        return threshold().read(self.recipe)

    @cached_property
    def of_total(self) -> bool:
        """Whether the target is for the total. Unless that is stated, it is for whichever it is nearer to."""
        if (stated := TARGET_OF.read(self.recipe)) != "auto":
            return stated == "total"
        if self.series.kind == "rate" or len(self.counted):
            return self.series.kind != "rate"
        if self.threshold is None or self.horizon == 1:
            return self.adds_up
        level = abs(float(self.tracked.fitted.model.level.middle[-1]))
        total = level * self.horizon * (self.tracked.size if self.series.kind == "counts" else 1)
        return self.threshold**2 > level * total and (self.adds_up or abs(self.threshold) > total / 2)

    @property
    def aimed_at(self) -> Values:
        return self.banked + self.total if self.of_total else self.level_then

    @property
    def below(self) -> bool:
        return AIM.read(self.recipe) == "below"

    @cached_property
    def chance_above(self) -> float | None:
        return None if self.threshold is None else float((self.aimed_at > self.threshold).mean())

    @property
    def chance(self) -> float | None:
        """Of meeting the target, which hitting it exactly does."""
        if self.threshold is None:
            return None
        return float((self.aimed_at <= self.threshold if self.below else self.aimed_at >= self.threshold).mean())

    def dragged_date(self, time: float) -> Recipe:
        calendar = self.series.calendar
        first, last = calendar.times(self.series.positions[-1] + np.array([1, self.shown]))
        return BY.dragged(self._with_target_settled, calendar, first, last, time)

    def dragged_target(self, value: float) -> Recipe:
        return threshold().write(TARGET_OF.write(self.recipe, "total" if self.of_total else "level"), value)

    @property
    def _with_target_settled(self) -> Recipe:
        """So that it cannot pass from the total to the level in the middle of a drag."""
        return self.recipe if self.threshold is None else self.dragged_target(self.threshold)

    def notices(self) -> list[Notice]:
        calendar, notices = self.series.calendar, []
        if self.passed:
            text = f"The rows have reached your date, so this looks {calendar.stretch(self.horizon)} ahead instead."
            notices.append(Notice(text, Offer("Clear the date", lambda: BY.write(self.recipe, None))))
        if self.horizon > self._span:
            text = f"This looks {calendar.stretch(self.horizon)} ahead from only {calendar.stretch(self._span)} of data"
            notices.append(Notice(f"{text}, so the far end may be less certain than it seems."))
        rows = self.counted
        if len(rows) and calendar.even and (missing := round(np.ptp(self.series.positions[rows])) + 1 - len(rows)):
            notices.append(Notice(f"The total so far lacks {calendar.stretch(missing)} for which there is no row."))
        return notices
