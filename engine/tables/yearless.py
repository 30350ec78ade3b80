"""Times that name no year, such as Jan, Q3, Week 12 and 26.01. They have an order, but no place in the calendar."""

import re
from datetime import date

import numpy as np

from engine.tables.cells import written
from engine.tables.date_columns import is_in_order
from engine.tables.dates import MONTHS, WEEK_WORDS, moments
from engine.tables.notation import folded
from engine.wording.dates import SECONDS_A_DAY

_MOST_LABELS = 2 * 366  # each day of the year, with and without a leading zero
_LEAP_YEAR = 2000
_QUARTER = re.compile(r"(?:q|quarter) ?([1-4])")
_WEEK = re.compile(rf"{WEEK_WORDS} ?([0-9]{{1,2}})")
_DECIMAL = re.compile(r"[0-9]{1,2}\.[0-9]{1,2}")
_DAY_MONTH = re.compile(r"(?:0?[1-9]|[12][0-9]|3[01])\.(?:0[1-9]|1[0-2])")
_YEAR_PERIOD = re.compile(r"(?:19|20)[0-9]{2}\.(0?[1-9]|[1-4][0-9]|5[0-3])")


def yearless_dates(labels: tuple[str, ...], codes: np.ndarray, day_first: bool | None) -> np.ndarray | None:
    """Dates in made-up years, which go up by one wherever rows in order pass New Year. None if they are not such."""
    if not 0 < len(labels) <= _MOST_LABELS:
        return None
    texts = list(map(folded, labels))
    present = codes[codes >= 0]
    decimals = all(map(_DECIMAL.fullmatch, texts))
    if decimals and is_in_order(np.array(texts, float)[present]):
        return None
    orders = (0,) if decimals else (0, 1) if day_first is None else (int(not day_first),)
    days = ([_day_of_year(text, order) for text in texts] for order in orders)
    readings = [np.array(each)[present] for each in days if None not in each]
    if not readings:
        return None
    years, of_year = min(((_years(each), each) for each in readings), key=lambda pair: _span(*pair))
    if decimals and (years is None or len(texts) < 4 or np.abs(np.diff(366 * years + of_year)).max() > 31):
        return None
    dates = np.full(len(codes), np.datetime64("NaT"), "datetime64[s]")
    dates[codes >= 0] = _placed(np.zeros_like(of_year) if years is None else years, of_year)
    return dates


def yearless_names(labels: tuple[str, ...], codes: np.ndarray, dates: np.ndarray) -> np.ndarray:
    """Each row's label, and which year it is in if labels come round again."""
    names = np.array([*labels, ""], object)[codes]
    present = codes >= 0
    if len(np.unique(dates[present])) > len(labels):
        years = dates[present].astype("datetime64[Y]").astype(int)
        names[present] += np.array([f" of year {year}" for year in years - years.min() + 1], object)
    return names


def could_be_part_of_date(cell: str) -> bool:
    text = folded(written(cell))
    return bool(_YEAR_PERIOD.fullmatch(text)) or any(_day_of_year(text, order) is not None for order in (0, 1))


def could_be_dates(labels: tuple[str, ...]) -> bool:
    """Whether numbers look like 26.01 or 2025.10, whose order as dates is not their order as numbers."""
    if all(map(_DAY_MONTH.fullmatch, labels)):
        by_date = sorted(labels, key=lambda label: [int(part) for part in reversed(label.split("."))])
        return not is_in_order(np.array(by_date, float))
    periods = {found[1] for label in labels if (found := _YEAR_PERIOD.fullmatch(label))}
    lengths = set(map(len, periods))
    return all(map(_YEAR_PERIOD.fullmatch, labels)) and len(lengths) > 1 and bool(periods & {"10", "11", "12"})


def _day_of_year(text: str, order: int) -> int | None:
    """From 0, in a leap year. `order` is 0 for the day first, and 1 for the month first."""
    new_year = date(_LEAP_YEAR, 1, 1)
    if week := _WEEK.fullmatch(text):
        day = 7 * (int(week[1]) - 1)
        return day + (day >= 59) if 0 <= day < 365 else None  # passes over 29 February
    quarter = _QUARTER.fullmatch(text)
    if month := 3 * int(quarter[1]) - 2 if quarter else MONTHS.get(text.removesuffix(".")):
        return (date(_LEAP_YEAR, month, 1) - new_year).days
    moment = moments(f"{text} {_LEAP_YEAR}")[order]
    return None if moment is None else moment // SECONDS_A_DAY - (new_year - date(1970, 1, 1)).days


def _years(days: np.ndarray) -> np.ndarray | None:
    """Each row's year from 0, if the rows run forwards or backwards in steps of under half a year."""
    steps = np.diff(days, prepend=days[:1])
    for direction in (1, -1):
        if (direction * steps % 366 < 183).all():
            years = direction * np.cumsum(direction * steps < 0)
            return years - years.min(initial=0)
    return None


def _span(years: np.ndarray | None, days: np.ndarray) -> float:
    return np.inf if years is None or not len(days) else float(np.ptp(366 * years + days))


def _placed(years: np.ndarray, days: np.ndarray) -> np.ndarray:
    """The first year is not a leap year, unless a 29 February needs it to be."""
    leap_days = years[days == 59]
    first = _LEAP_YEAR - int(leap_days[0]) if len(leap_days) else _LEAP_YEAR + 1
    in_leap_year = np.datetime64(f"{_LEAP_YEAR}-01-01") + days
    months = in_leap_year.astype("datetime64[M]")
    return (months + 12 * (years + first - _LEAP_YEAR)).astype("datetime64[D]") + (in_leap_year - months)
