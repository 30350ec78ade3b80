"""Dates and stretches of time as people write them. A time is in seconds since 1970."""

import re
from datetime import datetime, timedelta
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Grain = Literal["second", "minute", "day", "month", "quarter", "year"]  # the finest part of a date that is written

MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
SECONDS_A_DAY = 86_400
_EPOCH = datetime(1970, 1, 1)
_MONTHS = [name[:3] for name in MONTH_NAMES]
_CLOCK = r"(?:[T ](?P<clock>[0-9]{2}:[0-9]{2}(?::[0-9]{2})?))?"
_ISO = re.compile(r"[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}" + _CLOCK)
_SPELT = re.compile(rf"(?P<day>[0-9]{{1,2}}) (?P<month>{'|'.join(_MONTHS)}) (?P<year>[1-9][0-9]{{3}}){_CLOCK}")
_EARLIEST, _LATEST = ((end - _EPOCH).total_seconds() for end in (datetime.min, datetime(9999, 12, 31)))


def moment_of(time: float) -> datetime:
    return _EPOCH + timedelta(seconds=round(min(max(time, _EARLIEST), _LATEST)))


def grain_of(times: NDArray[np.float64]) -> Grain:
    """The coarsest that loses nothing of these times."""
    moments = times[np.isfinite(times)].astype(np.int64).astype("datetime64[s]")
    months = moments.astype("datetime64[M]")
    if (moments == months).all() and len(np.unique(months)) > 1:
        numbers = months.astype(np.int64)
        return "month" if (numbers % 3).any() else "quarter" if (numbers % 12).any() else "year"
    if (moments == moments.astype("datetime64[D]")).all():
        return "day"
    return "minute" if (moments == moments.astype("datetime64[m]")).all() else "second"


def _parts(time: float, grain: Grain) -> list[str]:
    """Finest first. The last is the year."""
    moment = moment_of(time)
    year = str(moment.year)
    if grain == "year":
        return [year]
    if grain == "quarter":
        return [f"Q{(moment.month + 2) // 3}", year]
    month = _MONTHS[moment.month - 1]
    if grain == "month":
        return [month, year]
    if grain == "day":
        return [str(moment.day), month, year]
    clock = f"{moment:%H:%M:%S}" if grain == "second" else f"{moment:%H:%M}"
    return [clock, f"on {moment.day} {month}", year]


def date_words(time: float, grain: Grain = "day", *, year: bool = True) -> str:
    """Such as "12 Oct 2026", "Q3 2026" or "14:00 on 12 Oct 2026"."""
    parts = _parts(time, grain)
    return " ".join(parts if year else parts[:-1] or parts)


def span_words(first: float, last: float, grain: Grain = "day", *, year: bool = True) -> str:
    """Such as "10 to 16 Jun 2025". What the two ends share is said once."""
    start, end = _parts(first, grain), _parts(last, grain)
    while start and start[-1] == end[len(start) - 1]:
        start.pop()
    if not year and len(start) == len(end) > 1:
        start.pop()
    ending = date_words(last, grain, year=year)
    return f"{' '.join(start)} to {ending}" if start else ending


def _iso_moment(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text) if _ISO.fullmatch(text) else None
    except ValueError:  # such as 30 February
        return None


def spelt_date(text: str) -> str:
    """2026-03-02 14:00 as 2 Mar 2026 14:00. Other text stays as it is, since its column may decide how it is read."""
    if (moment := _iso_moment(text)) is None:
        return text
    day = f"{moment.day} {_MONTHS[moment.month - 1]} {moment.year}"
    if len(text) == len("2026-03-02"):
        return day
    return f"{day} {moment:%H:%M:%S}" if moment.second else f"{day} {moment:%H:%M}"


def iso_date(text: str) -> str:
    """The inverse of `spelt_date`."""
    if not (found := _SPELT.fullmatch(text.strip())):
        return text
    month = _MONTHS.index(found["month"]) + 1
    iso = f"{found['year']}-{month:02}-{found['day']:0>2} {found['clock'] or ''}".strip()
    return iso if _iso_moment(iso) else text
