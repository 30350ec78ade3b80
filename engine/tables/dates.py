"""Dates in their usual spellings, one cell at a time."""

import re
from datetime import date
from functools import lru_cache

from engine.tables.cells import written
from engine.tables.notation import folded
from engine.wording.dates import SECONDS_A_DAY

# English, German, French, Spanish, Italian, Dutch and Portuguese. Three letters or more of a name will do.
_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio januari janeiro",
    "february februar février fevrier febrero febbraio februari fevereiro",
    "march märz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
)
MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"  # juin or juillet
}
_CLOCK = re.compile(
    r"(?:t|,? at |,? )(?P<hour>\d{1,2})(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?|(?= ?[ap]\.?m))"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?:z|utc|gmt|uhr|[a-z]{1,3}[sde]t)? ?(?:[-+]\d\d?(?::?\d\d)?)?$"
)
_WEEKDAY = re.compile(r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? ")
_FILLER = re.compile(r"(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de)\b|[年月日]")
_PART = re.compile(r"[0-9]+|[^\W\d_]+|[^-/.,' ]")
_DOTTED_MONTH = re.compile(r"(?:0[1-9]|1[0-2])\.(?:19|20)[0-9]{2}")
WEEK_WORDS = r"(?:w|wk|week|kw|cw)"
_YEAR = r"(?P<year>(?:19|20)[0-9]{2})"
_PERIOD = rf"(?P<unit>q|quarter|t|k|h|m|{WEEK_WORDS}) ?(?P<number>[0-9]{{1,2}})"
_PERIODS = (
    re.compile(rf"{_YEAR}[-/., ]*{_PERIOD}(?:-(?P<weekday>[1-7]))?"),
    re.compile(rf"{_PERIOD}[-/., ]+{_YEAR}"),
    re.compile(r"(?P<unit>q)(?P<number>[1-4])[-/ ']+(?P<year>[0-9]{2})"),
    re.compile(r"(?P<number>[1-4])\.? ?(?P<unit>q)(?:uartal)?[-/ ']*(?P<year>(?:19|20)?[0-9]{2})"),
)
_MONTHS_IN = {"q": 3, "quarter": 3, "t": 3, "k": 3, "h": 6, "m": 1}  # T and K are quarters in other languages
_EPOCH = date(1970, 1, 1).toordinal()
PIVOT = 69  # the first two-digit year that is 19xx, as in POSIX


def moments(cell: str, pivot: int = PIVOT) -> tuple[int | None, int | None]:
    """Seconds since 1970 with the day first and with the month first; None where that order does not fit.

    A time stays as the clock showed it, whatever its zone. A week, month or quarter is its first day.
    """
    text = folded(written(cell))[:80]
    seconds = 0
    if clock := _CLOCK.search(text):
        hour, minute, second = map(int, clock.groups("0")[:3])
        if hour > (12 if clock["half"] else 23) or minute > 59 or second > 60:
            return None, None
        hour = hour % 12 + 12 * (clock["half"] == "p") if clock["half"] else hour
        text, seconds = text[: clock.start()], 3600 * hour + 60 * minute + second
    day_first, month_first = _days(text, pivot)
    return (
        None if day_first is None else day_first * SECONDS_A_DAY + seconds,
        None if month_first is None else month_first * SECONDS_A_DAY + seconds,
    )


def names_a_period(cell: str) -> bool:
    """As `2026 Q1` and `2026-W05` do."""
    return _period(folded(written(cell))) is not None


def _period(text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(text) for pattern in _PERIODS)), None)


def is_date(cell: str) -> bool:
    return moments(cell) != (None, None)


@lru_cache(maxsize=8192)  # time stamps differ, but their days repeat
def _days(text: str, pivot: int) -> tuple[int | None, int | None]:
    if weekday := _WEEKDAY.match(text):
        text = text[weekday.end() :]
    return _day(text, pivot, day_first=True), _day(text, pivot, day_first=False)


def _day(text: str, pivot: int, *, day_first: bool) -> int | None:
    """Days since 1970."""
    try:
        if period := _period(text):
            return _start_of(period, pivot).toordinal() - _EPOCH
        year, month, day = _year_month_day(text, day_first)
        if len(year) not in (2, 4) or len(day) > 2:
            return None
        return date(full_year(year, pivot), MONTHS.get(month) or int(month), int(day)).toordinal() - _EPOCH
    except (ValueError, OverflowError):
        return None


def full_year(year: str, pivot: int) -> int:
    if len(year) == 4:
        return int(year)
    return int(year) + (2000 if int(year) < pivot else 1900)


def _start_of(period: re.Match[str], pivot: int) -> date:
    year = full_year(period["year"], pivot)
    number = int(period["number"])
    if months := _MONTHS_IN.get(period["unit"]):
        return date(year, months * (number - 1) + 1, 1)
    return date.fromisocalendar(year, number, int(period.groupdict().get("weekday") or 1))


def _year_month_day(text: str, day_first: bool) -> tuple[str, str, str]:
    match _PART.findall(_FILLER.sub(" ", text)):
        case [digits] if len(digits) == 8 and digits[:2] in ("19", "20"):
            return digits[:4], digits[4:6], digits[6:]
        case [year, month] if len(year) == 4 and (month in MONTHS or re.fullmatch(r"\d{4}[-/]\d\d", text)):
            return year, month, "1"
        case [month, year] if len(year) == 4 and (month in MONTHS or re.fullmatch(r"\d\d?[-/]\d{4}", text)):
            return year, month, "1"
        case [month, year] if _DOTTED_MONTH.fullmatch(text):
            return year, month, "1"
        case [year, month, day] if len(year) == 4 and year.isdigit():
            return year, month, day
        case [first, second, year] if first in MONTHS or (not day_first and second not in MONTHS):
            return year, first, second
        case [day, month, year]:
            return year, month, day
    raise ValueError(text)
