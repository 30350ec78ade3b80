"""Dates in their usual spellings, and which order of day and month a column uses."""

import re
from datetime import date
from functools import lru_cache

import numpy as np

from engine.tables.cells import BETWEEN, EXACT, Block, Cells, written
from engine.tables.notation import Notation, Parsed, folded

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
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"  # juin or juillet
}
_CLOCK = re.compile(
    r"(?:t|,? at |,? )(?P<hour>\d{1,2})(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?|(?= ?[ap]\.?m))"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?:z|utc|gmt|uhr|[a-z]{1,3}[sde]t)? ?(?:[-+]\d\d(?::?\d\d)?)?$"
)
_WEEKDAY = re.compile(r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? ")
_FILLER = re.compile(r"(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de)\b|[年月日]")
_PART = re.compile(r"[0-9]+|[^\W\d_]+|[^-/.,' ]")
_ISO_BLOCK = re.compile(r"(?:(?:[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2})?)?)?\0)*+")
_AFTER_SECONDS = re.compile(r"(:[0-9]{2}:[0-9]{2})(?=[-+.Z])(?:\.[0-9]+)?(?:Z|[-+][0-9]{2}:?[0-9]{2})?")
_SHORT_MONTH = re.compile(r"([^\W\d_]{3,4})\.?[- ]'?([0-9]{2})")  # Mar-24, as spreadsheets save a month
_DOTTED_MONTH = re.compile(r"(?:0[1-9]|1[0-2])\.(?:19|20)[0-9]{2}")  # 03.2024, which also reads as a number
_SERIAL = re.compile(r"[2-6][0-9]{4}(?:[.,][0-9]+)?")  # a spreadsheet's count of days, for 1954 to 2091
_SERIAL_OF_1970 = 25_569
_EPOCH = date(1970, 1, 1).toordinal()
_DAY = 86_400  # seconds
_MISSING = np.iinfo(np.int64).min  # NaT
_MISFIT = _MISSING + 1


def moments(cell: str) -> tuple[int | None, int | None]:
    """Seconds since 1970 with the day first and with the month first; None where that order does not fit.

    A time stays as the clock showed it, whatever its zone, so that an event keeps the day on which it happened.
    """
    text = folded(written(cell))[:80]
    seconds = 0
    if clock := _CLOCK.search(text):
        hour, minute, second = map(int, clock.groups("0")[:3])
        if hour > (12 if clock["half"] else 23) or minute > 59 or second > 60:
            return None, None
        hour = hour % 12 + 12 * (clock["half"] == "p") if clock["half"] else hour
        text, seconds = text[: clock.start()], 3600 * hour + 60 * minute + second
    day_first, month_first = _days(text)
    return (
        None if day_first is None else day_first * _DAY + seconds,
        None if month_first is None else month_first * _DAY + seconds,
    )


def is_date(cell: str) -> bool:
    return moments(cell) != (None, None)


def are_short_months(cells: list[str]) -> bool:
    """Whether cells such as Mar-24 are months. As days, their numbers would change more often than their names."""
    short = [found for cell in cells if (found := _short_month(cell))]
    months, numbers = ({found[part] for found in short} for part in (0, 1))
    return 2 * len(short) > len(cells) and len(months) > len(numbers)


def are_dotted_months(cells: list[str]) -> bool:
    return len(cells) > 1 and all(map(_DOTTED_MONTH.fullmatch, cells))


def _short_month(cell: str) -> tuple[str, str] | None:
    found = _SHORT_MONTH.fullmatch(folded(written(cell)))
    return (found[1], found[2]) if found and found[1] in _MONTHS else None


@lru_cache(maxsize=8192)  # time stamps differ, but their days repeat
def _days(text: str) -> tuple[int | None, int | None]:
    if weekday := _WEEKDAY.match(text):
        text = text[weekday.end() :]
    return _day(text, day_first=True), _day(text, day_first=False)


def _day(text: str, day_first: bool) -> int | None:
    """Days since 1970."""
    try:
        year, month, day = _year_month_day(text, day_first)
        if len(year) not in (2, 4) or len(day) > 2:
            return None
        century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900  # as POSIX reads a short year
        return date(century + int(year), _MONTHS.get(month) or int(month), int(day)).toordinal() - _EPOCH
    except (ValueError, OverflowError):
        return None


def _year_month_day(text: str, day_first: bool) -> tuple[str, str, str]:
    match _PART.findall(_FILLER.sub(" ", text)):
        case [digits] if len(digits) == 8 and digits[:2] in ("19", "20"):
            return digits[:4], digits[4:6], digits[6:]
        case [year, month] if len(year) == 4 and (month in _MONTHS or re.fullmatch(r"\d{4}[-/]\d\d", text)):
            return year, month, "1"
        case [month, year] if len(year) == 4 and (month in _MONTHS or re.fullmatch(r"\d\d?[-/]\d{4}", text)):
            return year, month, "1"
        case [month, year] if _DOTTED_MONTH.fullmatch(text):
            return year, month, "1"
        case [year, month, day] if len(year) == 4 and year.isdigit():
            return year, month, day
        case [first, second, year] if first in _MONTHS or (not day_first and second not in _MONTHS):
            return year, first, second
        case [day, month, year]:
            return year, month, day
    raise ValueError(text)


def parse_dates(cells: Cells, notation: Notation) -> Parsed:
    """Read a column in the order of day and month that fits most of its cells."""
    both, start = np.empty((2, len(cells)), np.int64), 0
    known: dict[str, tuple[int, int]] = {}
    monthly = are_short_months(cells.sample())
    for block in cells.blocks:
        iso = None if notation.missing else _iso_block(block)
        both[:, start : start + block.size] = (
            _any_block(block, notation.missing_values(), known, monthly) if iso is None else iso
        )
        start += block.size
    misfits, differing = both == _MISFIT, both[0] != both[1]
    misses = misfits.sum(axis=1)
    unsettled = notation.day_first is None and bool((misfits[0] == misfits[1]).all())
    day_first = bool(misses[0] <= misses[1]) if notation.day_first is None else notation.day_first
    chosen = 0 if day_first else 1
    values = np.where(misfits[chosen], _MISSING, both[chosen]).view("datetime64[s]")
    convention = day_first if differing.any() and not unsettled else None
    return Parsed(values, misfits[chosen], differing & unsettled, convention)


def _iso_block(block: Block) -> np.ndarray | None:
    text = _AFTER_SECONDS.sub(lambda found: found[1], block.text.replace(EXACT, ""))
    if not _ISO_BLOCK.fullmatch(text + BETWEEN):
        return None
    try:
        return np.array(text.split(BETWEEN), "datetime64[s]").view(np.int64)
    except ValueError:
        return None


def _any_block(block: Block, missing: frozenset[str], known: dict[str, tuple[int, int]], monthly: bool) -> np.ndarray:
    cells = block.cells()
    if len(known) > 50_000:  # time stamps rarely repeat
        known.clear()
    for cell in set(cells).difference(known):
        if folded(written(cell)) in missing:
            known[cell] = _MISSING, _MISSING
        elif _SERIAL.fullmatch(text := written(cell)):
            known[cell] = (round((float(text.replace(",", ".")) - _SERIAL_OF_1970) * _DAY),) * 2
        else:
            short = _short_month(cell) if monthly else None
            day_first, month_first = moments(f"1 {short[0]} {short[1]}" if short else cell)
            known[cell] = _MISFIT if day_first is None else day_first, _MISFIT if month_first is None else month_first
    return np.array([known[cell] for cell in cells], np.int64).T
