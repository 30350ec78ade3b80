"""Ticks on an axis of dates, written as people do: the year or the day is said only where it changes."""

import numpy as np

from engine.wording.dates import Grain, date_words, moment_of

_SECONDS = {"s": 1, "m": 60, "h": 3600, "D": 86_400, "M": 2_629_800, "Y": 31_557_600}
_SIZES = {
    "s": (1, 5, 15, 30),
    "m": (1, 2, 5, 15, 30),
    "h": (1, 2, 3, 6, 12),
    "D": (1, 2, 4, 7, 14),
    "M": (1, 2, 3, 6),
    "Y": (1, 2, 5, 10, 20, 50, 100, 500, 1000, 5000),
}
_STEPS = [(period, size) for period, sizes in _SIZES.items() for size in sizes]
_GRAINS: dict[str, Grain] = {"D": "day", "M": "month", "Y": "year"}
_FIRST_MONDAY = 4  # days into 1970


def date_ticks(low: float, high: float, most: int, *, yearless: bool, timed: bool) -> list[tuple[float, str]]:
    """Unless the dates are `timed`, ticks are at least a day apart."""
    steps = [step for step in _STEPS if timed or step[0] in _GRAINS]
    period, size = next((step for step in steps if high - low <= most * _SECONDS[step[0]] * step[1]), steps[-1])
    unit = f"datetime64[{period}]"
    first, last = np.array([int(low), int(high)], "datetime64[s]").astype(unit).astype(np.int64).tolist()
    first -= (first - _FIRST_MONDAY * (period == "D")) % size
    times = np.arange(first, last + 1, size).astype(unit).astype("datetime64[s]").astype(float)
    times = times[(times >= low) & (times <= high)].tolist()
    earlier = [None, *times]
    return [(time, _text(time, before, period, yearless)) for time, before in zip(times, earlier, strict=False)]


def _text(time: float, before: float | None, period: str, yearless: bool) -> str:
    moment = moment_of(time)
    if period in _GRAINS:
        new_year = before is None or moment_of(before).year != moment.year
        grain = "month" if yearless and period == "Y" else _GRAINS[period]
        return date_words(time, grain, year=new_year and not yearless)
    day = date_words(time, year=False)
    if not time % _SECONDS["D"]:
        return day
    clock = f"{moment:%H:%M:%S}" if period == "s" else f"{moment:%H:%M}"
    return f"{day} {clock}" if before is None else clock
