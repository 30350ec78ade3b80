"""An axis and its ticks, which are the same on screen and in print."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from engine.figures.date_ticks import date_ticks
from engine.figures.marks import Values
from engine.wording.dates import SECONDS_A_DAY
from engine.wording.numbers import PLAIN, WHOLE, Unit

Tick = tuple[float, str]
_FEW_POWERS = 2.5


@dataclass(frozen=True)
class Axis:
    """Runs from `low` to `high`; downwards or leftwards if `low` is the greater.

    With `categories`, the names stand at 0, 1, 2 and so on. With `dates`, values are seconds since 1970. With
    `powers`, values are base-10 logarithms and the ticks show the numbers themselves, or for a change the logarithms
    of its ratio. `years` are written with no thousands mark.
    Outside `first_tick` and `last_tick` there is only room for words.
    """

    low: float
    high: float
    label: str = ""
    unit: Unit = PLAIN
    hidden: bool = False
    categories: Sequence[str] = ()
    dates: bool = False
    powers: bool = False
    years: bool = False
    last_tick: float = math.inf
    yearless: bool = False  # with `dates`: their years are made up, and are not shown
    zooms: bool = False  # it runs over time, so the window lets it be zoomed and panned
    finest: float = 0.0  # the usual gap between its times
    present: float = math.inf  # the time of the last row, if a forecast follows it
    whole: tuple[float, float] | None = None  # its ends before it was zoomed

    @property
    def extent(self) -> tuple[float, float]:
        return self.whole or (self.low, self.high)

    first_tick: float = -math.inf

    @property
    def shift(self) -> int:
        """With `powers`, what is added to a number before its logarithm is taken: a change of −50% is a ratio of ½."""
        return 1 if self.unit.change else 0

    @classmethod
    def around(cls, low: float, high: float, label: str = "", unit: Unit = PLAIN, margin: float = 0.05) -> "Axis":
        """An axis that holds `low` to `high` with room to spare, even when they are equal."""
        room = (high - low) * margin or (1.0 if unit.whole else abs(low) * margin or 1.0)
        return cls(low - room, high + room, label, unit)

    @classmethod
    def along(cls, places: Values, label: str = "", dates: bool = False) -> "Axis":
        """The axis of a series: for times, or any other places at which rows were seen."""
        margin = min(max(0.02, 0.6 / len(places)), 0.04)
        axis = cls.around(places.min(), places.max(), label, PLAIN if (places % 1).any() else WHOLE, margin)
        years = not dates and are_years(places)
        finest = float(np.median(abs(np.diff(places)))) if len(places) > 1 else 0.0
        return replace(axis, dates=dates, years=years, zooms=dates or years, finest=finest)

    def ticks(self, length: float, room: Callable[[str], float]) -> list[Tick]:
        """As many ticks as read well along `length`, where `room` is the length that one text needs."""
        low, high = sorted((self.low, self.high))
        if self.hidden or not 0 < high - low < math.inf:
            return []
        if self.categories:
            return self._named_ticks(length / (high - low), room)

        pitch = length / (high - low)
        low = max(low, self.first_tick)
        high = min(high, self.last_tick)

        def fit(ticks: list[Tick]) -> bool:
            """The first date also has its year, so each pair of neighbours is judged by itself."""
            needs = [(value, room(text)) for value, text in ticks]
            return all((b - a) * pitch >= (first + second) / 2 for (a, first), (b, second) in pairwise(needs))

        ends: list[Tick] = []
        for most in (12, 8, 6, 5, 4, 3, 2)[not self.dates :]:
            ticks = self._date_ticks(low, high, most) if self.dates else self._number_ticks(low, high, most)
            if fit(ticks):
                break
            if len(ticks) > 2 and fit(outermost := [ticks[0], ticks[-1]]):
                ends = outermost
        return ends if ends and len(ticks) < 2 else ticks  # one tick alone gives no scale

    def _named_ticks(self, pitch: float, room: Callable[[str], float]) -> list[Tick]:
        every = math.ceil(max(map(room, self.categories)) / max(pitch, 1e-9)) or 1
        return [(float(at), self.categories[at]) for at in range(0, len(self.categories), every)]

    def _date_ticks(self, low: float, high: float, most: int) -> list[Tick]:
        return date_ticks(low, high, most, yearless=self.yearless, timed=self.finest < SECONDS_A_DAY)

    def _number_ticks(self, low: float, high: float, most: int) -> list[Tick]:
        if self.powers and not self.unit.whole and high - low < _FEW_POWERS:
            values = _between_powers(low, high, most)
            return [(math.log10(value), self.unit.exact(value - self.shift)) for value in values]
        values = _round_values(low, high, most, whole=self.unit.whole or self.powers)
        return [(value, self._text(value)) for value in values]

    def _text(self, value: float) -> str:
        if self.years:
            return f"{value:.0f}"
        if not self.powers:
            return _written(self.unit, value)
        return self.unit.exact(10.0**value - self.shift) if abs(value) < 7 else f"1e{value:.0f}"


@lru_cache(maxsize=512)  # a drag draws the same ticks again and again
def _written(unit: Unit, value: float) -> str:
    return unit.exact(value, 14)


def _round_values(low: float, high: float, most: int, *, whole: bool = False) -> list[float]:
    rough = (high - low) / most
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough * (1 - 1e-9))
    step = max(step, 1.0) if whole else step
    return [step * k for k in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def _between_powers(low: float, high: float, most: int) -> list[float]:
    """Round numbers for a logarithmic axis that spans too few powers of ten to be marked by those alone."""
    if high - low < 0.5:
        return _round_values(10**low, 10**high, most)
    for digits in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
        every = (digit * 10.0**power for power in range(math.floor(low), math.ceil(high) + 1) for digit in digits)
        if len(values := [value for value in every if low <= math.log10(value) <= high]) <= most:
            break
    return values


def seconds_since_1970(dates: NDArray[np.datetime64]) -> Values:
    """Dates as an axis holds them. A missing one is NaN."""
    return np.where(np.isnat(dates), np.nan, dates.astype("datetime64[s]").astype(float))


def are_years(values: Values) -> bool:
    return bool(values.min() >= 1500 and values.max() <= 2200 and not (values % 1).any())
