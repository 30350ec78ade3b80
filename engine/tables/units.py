"""The unit that a column's numbers are written in, and those in several, which cannot be added or averaged."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.tables.cells import written
from engine.tables.durations import seconds
from engine.tables.numerals import CURRENCY

_CURRENCY = re.compile(CURRENCY)
_CODES_OF = {
    "$": "USD CAD AUD NZD MXN SGD HKD BRL",
    "US$": "USD",
    "C$": "CAD",
    "CA$": "CAD",
    "A$": "AUD",
    "AU$": "AUD",
    "NZ$": "NZD",
    "MX$": "MXN",
    "S$": "SGD",
    "HK$": "HKD",
    "R$": "BRL",
    "€": "EUR",
    "£": "GBP",
    "¥": "JPY CNY",
    "￥": "JPY CNY",
    "₹": "INR",
    "Rs": "INR",
    "kr": "SEK NOK DKK",
    "zł": "PLN",
    "Kč": "CZK",
    "Fr": "CHF",
}


class Clash(NamedTuple):
    row: int
    fault: str  # follows `Row 3 of "paid" holds "12 EUR",`


def written_unit(cells: list[str]) -> str:
    """The currency of some cells, or "seconds" for durations, which are read as those. Otherwise it is empty."""
    signs = {found[0] for cell in cells if (found := _CURRENCY.search(cell))}
    if signs:
        return signs.pop() if len(signs) == 1 else ""
    return "seconds" if 2 * sum(seconds(cell) is not None for cell in cells) > len(cells) else ""


def unit_clash(marked: str, cells: Callable[[], list[str]], values: np.ndarray) -> Clash | None:
    """`marked` is what `Contents.marked_text` gives, which spares most columns the unpacking of `cells`."""
    if len(set(_CURRENCY.findall(marked))) > 1 and (clash := _currencies(cells())):
        return clash
    if "%" in marked and (clash := _percentages(cells(), values)):
        return clash
    return _durations(cells(), values) if re.search(r"[0-9] ?[:hmsHMS]", marked) else None


def _currencies(cells: list[str]) -> Clash | None:
    first = ""
    possible: set[str] = set()
    for row, cell in enumerate(cells):
        if found := _CURRENCY.search(cell):
            sign = found[0].removesuffix(".")
            codes = set(_CODES_OF.get(sign, sign).split())
            if first and not codes & possible:
                return Clash(row, f"but earlier amounts are in {first}. Convert them all to one currency.")
            if not first or codes < possible:
                first = sign
                possible = codes
    return None


def _percentages(cells: list[str], values: np.ndarray) -> Clash | None:
    """0.15 beside 12% is a share, as a spreadsheet stores one. 15 may be 15% or 1500%."""
    signed = np.array(["%" in cell for cell in cells], bool) & ~np.isnan(values)
    if not signed.any():
        return None
    sizes = np.abs(values)
    tiny = signed.mean() > 0.5 and sizes[signed].max() < 0.01  # as when 0.5 stands among 0.4% and 0.3%
    bare = ~signed & (sizes > (0.1 if tiny else 1))
    if not bare.any():
        return None
    example = written(cells[int(signed.argmax())])
    return Clash(int(bare.argmax()), f'but others are percentages, such as "{example}". Give all a % sign, or none.')


def _durations(cells: list[str], values: np.ndarray) -> Clash | None:
    timed = {cell for cell in set(cells) if seconds(cell, among_durations=True) is not None}
    bare = np.array([cell not in timed for cell in cells], bool) & (np.abs(values) > 0)
    if not timed or not bare.any():
        return None
    example = next(cell for cell in cells if cell in timed)
    return Clash(int(bare.argmax()), f'but others are durations, such as "{example}". Write them all alike.')
