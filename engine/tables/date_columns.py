"""What only a whole column of dates can tell: its style, its century, and the order of day, month and year."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.tables.cells import BETWEEN, EXACT, Block, Cells, exemplar_of, joined_text, mostly, written
from engine.tables.dates import MONTHS, PIVOT, full_year, is_date, moments, names_a_period
from engine.tables.notation import YEAR_FIRST, Notation, Parsed, each_folded, folded
from engine.tables.stamps import even_stamps
from engine.tables.zones import in_one_zone
from engine.wording.dates import SECONDS_A_DAY

_ISO_BLOCK = re.compile(r"(?:(?:[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2})?)?)?\0)*+")
_AFTER_SECONDS = re.compile(r"(:[0-9]{2}:[0-9]{2})(?=[-+.Z])(?:\.[0-9]+)?(?:Z|[-+][0-9]{2}:?[0-9]{2})?")
_SHORT_MONTH = re.compile(r"([^\W\d_]{3,4})\.?[- ]'?([0-9]{2})")  # Mar-24, as spreadsheets save a month
# These three also read as numbers.
_MONTH_YEAR = re.compile(r"(?P<month>0?[1-9]|1[0-2])\.(?P<year>(?:19|20)[0-9]{2})")
_YEAR_MONTH = re.compile(r"(?P<year>(?:19|20)[0-9]{2})(?:\.|(?=[0-9]{2}))(?P<month>0?[1-9]|1[0-2])")
_COMPACT = re.compile(r"(?:19|20)[0-9]{6}")
_THREE_PAIRS = re.compile(r"([0-9]{2})[-/.]([0-9]{1,2})[-/.]([0-9]{2})(?![0-9])")
_FULL_YEAR = re.compile(r"[0-9]{4}")
_SERIAL = re.compile(r"[2-6][0-9]{4}(?:[.,][0-9]+)?")  # a spreadsheet's count of days, for 1954 to 2091
_SERIAL_OF_1970 = 25_569
_MISSING = np.iinfo(np.int64).min  # NaT
_MISFIT = _MISSING + 1

Restate = Callable[[str], str]  # from a cell to a spelling that needs no knowledge of its column


class _Style(NamedTuple):
    restate: Restate = str
    pivot: int = PIVOT


def are_dates(cells: list[str]) -> bool:
    """Whether most are. None of `cells` is missing. Quarters and weeks do not count, as they mostly serve as labels."""
    few = cells[:: 1 + len(cells) // 400]
    dated = mostly(lambda cell: is_date(cell) and not names_a_period(cell), few)
    return dated or _are_short_months(few) or bool(_has_year_first(few))


def are_periods(cells: list[str]) -> bool:
    return mostly(names_a_period, cells)


def are_dates_in_digits(cells: list[str]) -> bool:
    """Whether cells that read as numbers are dates, as 03.2024, 2025.10 and 20260201 may be."""
    if len(cells) < 2:
        return False
    return all(_COMPACT.fullmatch(written(cell)) and is_date(cell) for cell in cells) or bool(_months_in_digits(cells))


def _months_in_digits(cells: list[str]) -> re.Pattern[str] | None:
    """Their pattern. An exchange rate of 1.2012 and a weight of 2001.5 must stay numbers."""
    for pattern in (_MONTH_YEAR, _YEAR_MONTH):
        if cells and all(pattern.fullmatch(written(cell)) for cell in cells):
            found = [match for cell in set(cells) if (match := pattern.fullmatch(written(cell)))]
            months = {match["month"] for match in found}
            padded = all(len(month) == 2 for month in months)
            if pattern is _MONTH_YEAR:
                return pattern if padded or len(months) > 2 else None
            counts = sorted({12 * int(match["year"]) + int(match["month"]) for match in found})
            steps = [later - earlier for earlier, later in pairwise(counts)]
            regular = len(steps) > 1 and any(steps.count(step) > 0.7 * len(steps) for step in (1, 3))
            # A spreadsheet that took 2025.10 for a number has made it 2025.1.
            lost_zero = not padded and "11" in months and "10" not in months
            return pattern if regular and not lost_zero and any(len(month) == 2 for month in months) else None
    return None


def _restated_month(pattern: re.Pattern[str], cell: str) -> str:
    return f"{found['year']}-{found['month']:0>2}" if (found := pattern.fullmatch(written(cell))) else cell


def _are_short_months(cells: list[str]) -> bool:
    """Whether cells such as Mar-24 are months. As days, their numbers would change more often than their names."""
    short = [found for cell in cells if (found := _short_month(cell))]
    months, numbers = ({found[part] for found in short} for part in (0, 1))
    return 2 * len(short) > len(cells) and len(months) > len(numbers)


def _short_month(cell: str) -> tuple[str, str] | None:
    if cell[:1].isdigit():  # as most dates do, and this is far quicker to see
        return None
    found = _SHORT_MONTH.fullmatch(folded(written(cell)))
    return (found[1], found[2]) if found and found[1] in MONTHS else None


def _restated_short_month(cell: str) -> str:
    return f"1 {short[0]} {short[1]}" if (short := _short_month(cell)) else cell


def year_first(cell: str, pivot: int = PIVOT) -> str:
    """26/01/31 as 2026-01-31."""
    if not (found := _THREE_PAIRS.match(cell)):
        return cell
    return f"{full_year(found[1], pivot)}-{found[2]}-{found[3]}{cell[found.end() :]}"


def _year_first_style(cells: list[str]) -> _Style:
    years = [int(found[1]) for cell in cells if (found := _THREE_PAIRS.match(cell))]
    return _Style(partial(year_first, pivot=_pivot(np.array(years))))


def _has_year_first(cells: list[str]) -> bool | None:
    """Whether 26/01/27 is in 2026, as the order and the span of the dates suggest. None if they leave doubt."""
    if not all(map(_THREE_PAIRS.match, cells)) or len({cell[:8] for cell in cells}) < 3:
        return False
    restate = _year_first_style(cells).restate
    leading = np.array([moments(restate(cell))[0] for cell in cells], float)
    if np.isnan(leading).any():
        return False
    orders = np.array([moments(cell) for cell in cells], float).T
    usual = [times[~np.isnan(times)] for times in orders if 2 * np.isnan(times).sum() < len(cells)]
    if not usual:
        return True
    if any(map(_are_ends_of_months, usual)):
        return False
    compact = 3 * np.ptp(leading) < min(np.ptp(times) for times in usual)
    in_order = is_in_order(leading)
    if in_order == any(map(is_in_order, usual)):
        return None if compact else False
    if in_order and compact:
        return True
    return None if in_order and len(set(cells)) > 4 else False  # days and months may have been sorted as text


def is_in_order(values: np.ndarray) -> bool:
    """Rising or falling."""
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _are_ends_of_months(times: np.ndarray) -> bool:
    days = (times // SECONDS_A_DAY).astype(np.int64).astype("datetime64[D]")
    return bool(((days - 1).astype("datetime64[M]") != (days + 1).astype("datetime64[M]")).all())


def _short_years(cells: Iterable[str]) -> np.ndarray:
    short = (moments(cell) for cell in set(cells) if not _FULL_YEAR.search(cell))
    times = [next((time for time in both if time is not None), _MISSING) for both in short]
    dates = np.array(times, np.int64).view("datetime64[s]")
    return (dates[~np.isnat(dates)].astype("datetime64[Y]").astype(int) + 1970) % 100


def _pivot(short_years: np.ndarray) -> int:
    """The first two-digit year that is taken as 19xx, so that a run from 63 to 74 stays in one piece."""
    years = np.unique(short_years)
    if not len(years):
        return PIVOT
    gaps = np.diff(years, append=years[0] + 100)
    broken = years[0] < PIVOT <= years[-1] and gaps[np.searchsorted(years, PIVOT) - 1] <= 10
    if broken:
        return int(years[gaps.argmax()] + (gaps.max() + 1) // 2) % 100
    return 0 if years[0] >= 45 else PIVOT


def parse_dates(cells: Cells, notation: Notation) -> Parsed:
    """Read a column in the order of day, month and year that fits most of its cells."""
    missing = notation.missing_values()
    sample = cells.sample()
    shown = each_folded(list(map(written, sample)))
    sample = [cell for cell, plain in zip(sample, shown, strict=True) if plain not in missing]
    leads = notation.year_first
    if leads is None:
        leads = _has_year_first(sample) if notation.day_first is None else False
    if leads and any(map(_THREE_PAIRS.match, sample)):
        parsed = _parsed(cells, notation, _year_first_style(sample))
        return parsed._replace(convention=YEAR_FIRST)
    restate: Restate = _restated_short_month if _are_short_months(sample) else str
    if pattern := _months_in_digits(sample):
        restate = partial(_restated_month, pattern)
    parsed = _parsed(cells, notation, _Style(restate, _pivot(_short_years(map(restate, sample)))))
    if leads is None:
        rival = _parsed(cells, notation, _year_first_style(sample)).values
        doubtful = (parsed.values != rival) & ~np.isnat(parsed.values) & ~np.isnat(rival)
        return parsed._replace(doubtful=doubtful, convention=None, year_in_doubt=True)
    return parsed


def _parsed(cells: Cells, notation: Notation, style: _Style) -> Parsed:
    with_day_first, with_month_first, zoned = _both_orders(cells, notation, style)
    misfits = np.array([with_day_first == _MISFIT, with_month_first == _MISFIT])
    differing = with_day_first != with_month_first
    misses = [np.count_nonzero(each) for each in misfits]
    unsettled = notation.day_first is None and bool((misfits[0] == misfits[1]).all())
    day_first = bool(misses[0] <= misses[1]) if notation.day_first is None else notation.day_first
    seconds, own_misfits = (with_day_first, misfits[0]) if day_first else (with_month_first, misfits[1])
    seconds[own_misfits] = _MISSING
    values = seconds.view("datetime64[s]")
    convention = day_first if differing.any() and not unsettled else None
    return Parsed(in_one_zone(values, cells) if zoned else values, own_misfits, differing & unsettled, convention)


def _both_orders(cells: Cells, notation: Notation, style: _Style) -> tuple[np.ndarray, np.ndarray, bool]:
    """Seconds with the day first and with the month first, and whether the cells may name several time zones."""
    day_first = month_first = np.empty(len(cells), np.int64)  # one array, until a cell could be read in two ways
    zoned = False
    start = 0
    known: dict[str, tuple[int, int]] = {}
    for batch in cells.batches():
        stamps = None if notation.missing else even_stamps(joined_text(batch))
        zoned = zoned or stamps is None or stamps.have_offsets
        for part in [stamps.seconds] if stamps else [_block(block, notation, known, style) for block in batch]:
            if part.ndim > 1 and month_first is day_first:
                month_first = day_first.copy()
            rows = slice(start, start + part.shape[-1])
            day_first[rows], month_first[rows] = np.broadcast_to(part, (2, part.shape[-1]))
            start = rows.stop
    return day_first, month_first, zoned


def _block(block: Block, notation: Notation, known: dict[str, tuple[int, int]], style: _Style) -> np.ndarray:
    """Seconds, in a row for each order if there may be two."""
    iso = None if notation.missing else _iso_block(block)
    return _any_block(block, notation.missing_values(), known, style) if iso is None else iso


def _is_iso(text: str) -> bool:
    exemplar = None if f"{BETWEEN}0" in text else exemplar_of(text)  # a year cannot start with 0
    return bool(_ISO_BLOCK.fullmatch((exemplar or text) + BETWEEN))


def _iso_block(block: Block) -> np.ndarray | None:
    text = block.text.replace(EXACT, "")
    if not (_is_iso(text) or _is_iso(text := _AFTER_SECONDS.sub(lambda found: found[1], text))):
        return None
    try:
        return np.array(text.split(BETWEEN), "datetime64[s]").view(np.int64)
    except ValueError:
        return None


def _any_block(block: Block, missing: frozenset[str], known: dict[str, tuple[int, int]], style: _Style) -> np.ndarray:
    cells = block.cells()
    if len(known) > 50_000:  # time stamps rarely repeat
        known.clear()
    for cell in set(cells).difference(known):
        if folded(written(cell)) in missing:
            known[cell] = _MISSING, _MISSING
        elif _SERIAL.fullmatch(text := written(cell)):
            known[cell] = (round((float(text.replace(",", ".")) - _SERIAL_OF_1970) * SECONDS_A_DAY),) * 2
        else:
            day_first, month_first = moments(style.restate(cell), style.pivot)
            known[cell] = _MISFIT if day_first is None else day_first, _MISFIT if month_first is None else month_first
    return np.array([known[cell] for cell in cells], np.int64).T
