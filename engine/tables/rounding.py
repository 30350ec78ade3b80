"""How many digits a cell shows, where arithmetic has left it with more than anyone reads."""

import math
import re
from statistics import median

from engine.tables.cells import EXACT, written
from engine.tables.contents import Contents

_NUMBER = re.compile(rf"{EXACT}-?\d+(?:\.\d+)?(?:e-\d+)?")
_FEWEST_DIGITS = 13  # of a cell that nobody typed; a float has 15 to 17
_DIGITS = 4  # significant ones, in a typical cell
_DECIMALS = (2, 8)  # the fewest and the most
_SAMPLED = 200


def rounded(cell: str, contents: Contents) -> str:
    """A stored cell as it is shown. Numbers that were written as text, or typed, stay as they are."""
    if not _NUMBER.fullmatch(cell):
        return written(cell)
    value = float(written(cell))
    decimals = contents.once("decimals shown", lambda: _decimals(contents))
    if decimals and (value == 0 or round(value, decimals)):
        return f"{value:.{decimals}f}"
    if not _has_long_tail(cell):
        return written(cell)
    return f"{value:.2f}" if abs(value) >= 100 else f"{value:.{_DIGITS}g}"


def _has_long_tail(cell: str) -> bool:
    return "." in cell and len(re.sub(r"e.*|\D", "", cell).lstrip("0")) >= _FEWEST_DIGITS


def _decimals(contents: Contents) -> int:
    """The same for the whole column, so that its points line up. It is 0 if the column needs no rounding."""
    cells = [cell for cell in contents.cells.sample(_SAMPLED) if _NUMBER.fullmatch(cell)]
    if not any(map(_has_long_tail, cells)):
        return 0
    typical = median(size for cell in cells if (size := abs(float(written(cell)))))
    decimals = max(_DIGITS - 1 - math.floor(math.log10(typical)), _DECIMALS[0])
    return decimals if decimals <= _DECIMALS[1] else 0
