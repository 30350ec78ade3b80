"""Numbers as people write them, and which decimal mark a column uses."""

import math
import re
from functools import cache

import numpy as np

from engine.tables.cells import BETWEEN, EXACT, Block, Cells, written
from engine.tables.durations import are_durations, seconds
from engine.tables.notation import Mark, Notation, Parsed, folded

MARKS: tuple[Mark, Mark] = (".", ",")
_CODES = "USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|INR|BRL|MXN|ZAR|SGD|HKD"
CURRENCY = rf"(?:[A-Z]{{0,2}}\$|[£¥￥\u20a0-\u20c0฿]|{_CODES}|kr\.?|zł|Kč|Fr\.|Rs\.?)"
_PLAINER = str.maketrans(
    dict.fromkeys("−–—‒‑﹣－", "-")
    | dict.fromkeys("\u00a0\u2007\u2008\u2009\u200a\u202f\u3000", " ")
    | dict.fromkeys("\u200b\u200e\u200f\ufeff", "")
    | dict(zip("’０１２３４５６７８９％．，", "'0123456789%.,", strict=True))
)


@cache
def _pattern(mark: Mark) -> re.Pattern[str]:
    thousands = "," if mark == "." else "."
    grouped = rf"[1-9][0-9]{{0,2}}(?P<group>[{thousands} '])[0-9]{{3}}(?:(?P=group)[0-9]{{3}})*"
    lakhs = rf"[1-9][0-9]?(?:[{thousands}][0-9]{{2}})+[{thousands}][0-9]{{3}}" if mark == "." else "(?!)"
    return re.compile(
        rf"'?(?:{CURRENCY} *)?(?P<open>\()?(?P<sign>[-+])? ?(?:{CURRENCY} *(?P<late_sign>[-+])?)?"
        rf"(?=[{mark}]?[0-9])(?P<whole>{grouped}|{lakhs}|[0-9]*)(?:[{mark}](?:--?|(?P<fraction>[0-9]*)))?"
        rf"(?:[eE](?P<exponent>[-+]?[0-9]{{1,4}}))?(?P<last_sign>-)? *(?:(?P<percent>%)|{CURRENCY})?(?(open)\))"
    )


_NO_GROUPS = str.maketrans("", "", ",. '")
_PLAIN_BYTES = {mark: f"0123456789eE+-na{BETWEEN}{mark}".encode() for mark in MARKS}
_ACCOUNTING_ZERO = re.compile(rf"{CURRENCY} *-|- *{CURRENCY}")
_BELOW = re.compile(r"(?:<=?|[≤＜]) *")
BELOW_SIGNS = "<≤＜"
_BARE = {mark: re.compile(rf"(?:{EXACT}?(?:-?[0-9]{{1,30}}(?:[{mark}][0-9]{{1,30}})?)?{BETWEEN})*+") for mark in MARKS}
_MARK_IN_TEXT = re.compile(f"{BETWEEN}[^{EXACT}{BETWEEN}.,．，]*[.,．，]")


def number(cell: str, mark: Mark) -> float | None:
    """The number in a cell, or None. Brackets or a trailing minus make it negative, but `12,-` is twelve."""
    if cell.startswith(EXACT):
        cell, mark = cell[1:], "."
    if len(cell) > 100:
        return None
    text = cell if cell.isascii() else cell.translate(_PLAINER).strip()
    if not (found := _pattern(mark).fullmatch(text)):
        return 0.0 if _ACCOUNTING_ZERO.fullmatch(text) else seconds(text)
    opened, sign, late_sign, whole, _, fraction, exponent, last_sign, percent = found.groups("")
    signs = opened + sign + late_sign + last_sign
    # The percent sign shifts the exponent, since 7 / 100 is not the nearest float to 0.07.
    value = float(f"0{whole.translate(_NO_GROUPS)}.{fraction}e{int(exponent or 0) - 2 * len(percent)}")
    if len(signs) > 1 or math.isinf(value):
        return None
    return -value if signs in ("-", "(") else value


def is_number(cell: str) -> bool:
    return any(number(cell, mark) is not None for mark in MARKS)


def without_below(cell: str) -> str:
    """The limit of a value that is known only to lie below it, as `<10` is. Any other cell stays."""
    return cell[found.end() :] if (found := _BELOW.match(cell)) else cell


def is_amount(cell: str) -> bool:
    """Whether it belongs in a column of numbers."""
    return is_number(without_below(cell))


def are_bare_numbers(cells: list[str], mark: Mark = ".") -> bool:
    """A quick test, for cells with only a sign, digits and the mark."""
    return bool(_BARE[mark].fullmatch(BETWEEN.join(cells) + BETWEEN))


def is_plain(text: str) -> bool:
    """Whether a block's text has no unit or other sign in it."""
    return text.isascii() and not text.encode().translate(None, _PLAIN_BYTES["."] + f",{EXACT}NA".encode())


def shown_mark(cells: list[str], notation: Notation) -> Mark | None:
    """The decimal mark, if the cells are numbers under that one alone."""
    if not _has_mark(BETWEEN.join(cells)):
        return None
    missing = notation.missing_values()

    def all_fit(mark: Mark) -> bool:
        return are_bare_numbers(cells, mark) or all(
            number(without_below(cell), mark) is not None or folded(written(cell)) in missing for cell in cells
        )

    fitting = list(filter(all_fit, MARKS))
    return fitting[0] if len(fitting) == 1 else None


def parse_numbers(cells: Cells, notation: Notation) -> Parsed:
    """Read a column with the decimal mark that fits most of its cells; where both do, as the file suggests.

    A cell such as `<10` gives its limit.
    """
    nowhere = np.zeros(len(cells), bool)
    if not any(_has_mark(block.text) for block in cells.blocks):
        return Parsed(*_under(".", cells, notation), nowhere, None)
    if notation.decimal:
        return _as_stated(notation.decimal, cells, notation)
    sample = cells.sample(8)
    misses = {mark: sum(number(cell, mark) is None for cell in sample) for mark in MARKS}
    mark, rival = sorted(MARKS, key=misses.__getitem__)
    values, misfits = _under(mark, cells, notation)
    if misses[rival] > misses[mark] and not misfits.any():
        return Parsed(values, misfits, nowhere, mark)
    readings = {mark: (values, misfits), rival: _under(rival, cells, notation)}
    (with_point, point_misfits), (with_comma, comma_misfits) = readings["."], readings[","]
    if point_misfits.sum() != comma_misfits.sum() or (point_misfits != comma_misfits).any():
        mark = "." if point_misfits.sum() <= comma_misfits.sum() else ","
        return Parsed(*readings[mark], nowhere, mark)
    doubtful = (with_point != with_comma) & ~np.isnan(with_point) & ~np.isnan(with_comma)
    if settled := notation.file_decimal or _customary(cells, notation.separator, with_point, doubtful):
        return Parsed(*readings[settled], nowhere, settled)
    return Parsed(with_point, point_misfits, doubtful, None)


def _as_stated(mark: Mark, cells: Cells, notation: Notation) -> Parsed:
    """A column may still have the other mark, if that fits every cell and overrules the stated one in none."""
    values, misfits = _under(mark, cells, notation)
    if misfits.any():
        other: Mark = "," if mark == "." else "."
        other_values, other_misfits = _under(other, cells, notation)
        if not other_misfits.any() and np.array_equal(values[~misfits], other_values[~misfits], equal_nan=True):
            mark, values, misfits = other, other_values, other_misfits
    return Parsed(values, misfits, np.zeros(len(cells), bool), mark)


def _customary(cells: Cells, separator: str, with_point: np.ndarray, doubtful: np.ndarray) -> Mark | None:
    """`1,286` is a thousand if commas split the file.

    `1.286` is a decimal, unless semicolons split the file, it is money, or the other cells are nearer 1286.
    """
    if separator == ",":
        return "."
    if separator == ";" or any("," in block.text for block in cells.blocks):
        return None
    money = any(re.search(CURRENCY, block.text) for block in cells.blocks)
    sizes = np.abs(with_point)
    certain = sizes[~doubtful & (sizes > 0)]
    among_hundreds = 2 * (certain > 30 * sizes[doubtful].max(initial=0)).sum() > len(certain) and doubtful.any()
    return None if money or among_hundreds else "."


def _has_mark(text: str) -> bool:
    return any(mark in text for mark in ".,．，") and bool(_MARK_IN_TEXT.search(BETWEEN + text))


def _under(mark: Mark, cells: Cells, notation: Notation) -> tuple[np.ndarray, np.ndarray]:
    missing = notation.missing_values()
    as_nan = {spelling: "nan" for word in missing for spelling in (word, word.upper())} | {"NaN": "nan"}
    values = np.empty(len(cells))
    start = 0
    timed = cache(lambda: are_durations(cells.sample()))
    for block in cells.blocks:
        plain = _plain_block(block, mark, as_nan)
        values[start : start + block.size] = _any_block(block, mark, missing, timed()) if plain is None else plain
        start += block.size
    misfits = np.isinf(values)
    codes = [code for text in notation.missing if (code := number(text, ".")) is not None]
    values[misfits | np.isin(values, codes)] = np.nan
    return values, misfits


def _plain_block(block: Block, mark: Mark, as_nan: dict[str, str]) -> np.ndarray | None:
    """The fast path, for digits, signs and the decimal mark alone."""
    cells = block.text.replace(EXACT, "").split(BETWEEN)
    text = BETWEEN.join(map(as_nan.get, cells, cells))
    if not text.isascii() or text.encode().translate(None, _PLAIN_BYTES[mark]):
        return None
    try:
        return np.array(text.replace(",", ".").split(BETWEEN), float)
    except ValueError:
        return None


def _any_block(block: Block, mark: Mark, missing: frozenset[str], timed: bool) -> list[float]:
    """Values, with infinity for a cell that does not fit."""
    cells = block.cells()
    values = {}
    for cell in set(cells):
        value = number(without_below(cell), mark)
        if value is None and timed:
            value = seconds(cell, among_durations=True)
        values[cell] = (math.nan if folded(written(cell)) in missing else math.inf) if value is None else value
    return [values[cell] for cell in cells]
