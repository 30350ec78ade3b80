"""Rows that are totals of other rows. Their numbers tell, so the language of their labels hardly matters."""

import math
import re
from collections.abc import Collection, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from engine.tables.body import Body
from engine.tables.cells import BLOCK_ROWS, Cells
from engine.tables.contents import Contents
from engine.tables.header import cell_kind
from engine.tables.notation import folded
from engine.tables.numerals import MARKS, number

_TOTALS = (
    r"(?:grand |sub-? ?)?totals?|sum|summe|gesamt(?:summe|ergebnis)?|insgesamt|totaa?l[et]?|somme|summ?a"
    r"|razem|celkem|összesen|yhteensä|toplam|итого|всего|合計|合计|总计|합계"
)
TOTAL = re.compile(rf"\W*(?:{_TOTALS})(?: général| general| ?:.*)?\W*")
MAYBE_TOTAL = re.compile(rf"(?:{_TOTALS}|all|overall)\b.*|.*\b(?:{_TOTALS})\W*")
AVERAGE = re.compile(r"(?:average|avg|mean|median)\W*")
STATISTIC = re.compile(rf"{AVERAGE.pattern}|(?:count|min|max|minimum|maximum|std|sd|stdev)\W*")
_CONVINCING = 100  # odds against a sum by chance, for a row that no known word calls a total
_MOST_TOGETHER = 8  # totals in one run, at the top or at the end
_LABEL_COLUMNS = 3


class _Mark(NamedTuple):
    """What the subtotals of a table share: a word in one column, or an empty cell there."""

    place: int
    word: str


def is_sum(total: float, parts: np.ndarray, fewest: int = 2) -> bool:
    """A sum of fewer than `fewest` parts could too easily be chance."""
    count = int(np.count_nonzero(np.nan_to_num(parts)))
    exact = float(np.nansum(parts))
    if count < fewest or not abs(total - exact) <= 0.01 * abs(exact):
        return False
    last_digit = math.gcd(1000, _step(np.append(total, parts))) / 1000
    return _is_close(total, exact) or abs(total - exact) <= 0.6 * math.sqrt(count) * last_digit  # each was rounded


def _step(values: np.ndarray) -> int:
    """The largest number of thousandths that divides the first thousand of them."""
    first = np.nan_to_num(values[:1000])
    return int(np.gcd.reduce(np.rint(1000 * np.clip(first, -1e15, 1e15)).astype(np.int64)))


def is_mean(value: float, parts: np.ndarray) -> bool:
    parts = parts[~np.isnan(parts)]
    return len(parts) > 1 and bool(np.isclose(value, parts.mean(), rtol=0.005))


def _is_close(total: float, exact: float) -> bool:
    return bool(abs(total - exact) <= 1e-3 * abs(exact))  # the parts may have been rounded


def _odds(total: float, parts: np.ndarray) -> float:
    """Rough odds against `total` being the sum of `parts` by chance, or 1 if it is not their sum.

    They grow with the number of values that it could have taken, and with how far it stands above every part.
    """
    if not is_sum(total, parts) or not total:
        return 1.0
    parts = parts[~np.isnan(parts)]
    step = max(_step(parts) / 1000, 4 * abs(total - parts.sum()), 1e-3)
    return max(float(abs(total) / step * min((total / np.abs(parts).max()) ** 2, 9)), 1.0)


class Totals:
    """Finds them among the rows that are not yet `aside`."""

    def __init__(self, body: Body, aside: Collection[int]) -> None:
        self._body = body
        self._observed = np.ones(body.table.rows, bool)
        self._observed[list(aside)] = False
        self._numeric = [each for each, kind in zip(body.columns, body.kinds, strict=True) if kind == "number"]

    def find(self) -> list[int]:
        found: list[int] = []
        for search in (self._named_subtotals, self._marked_subtotals, self._at_the_end, self._on_top):
            rows = search() if self._numeric else []
            self._observed[rows] = False
            found += rows
        return found

    def _at_the_end(self) -> list[int]:
        return self._run(np.flatnonzero(self._observed)[::-1][: 2 * _MOST_TOGETHER].tolist())

    def _on_top(self) -> list[int]:
        rows = np.flatnonzero(self._observed)[: 2 * _MOST_TOGETHER].tolist()
        return self._run(rows) or ([rows[0]] if len(rows) > 2 and self._is_named_total(rows[0]) else [])

    def _is_named_total(self, row: int) -> bool:
        """An export may list only the largest few of the rows that its total covers."""
        body = self._body
        place = next(place for place, cell in enumerate(body.row(row)) if cell)
        if not TOTAL.fullmatch(body.label(row)) or not body.is_rare(place, row):
            return False
        columns = (contents.numbers().values for contents in self._numeric)
        return any(values[row] >= np.nansum(values[self._observed]) - values[row] > 0 for values in columns)

    def _run(self, inwards: list[int]) -> list[int]:
        """The first few of these rows, if one of them adds up all the rest and the others go with it."""
        for length in range(1, min(_MOST_TOGETHER, len(inwards) - 2) + 1):
            run = inwards[:length]
            if not self._is_set_apart(run[-1]):
                break
            parts = self._observed.copy()
            parts[run] = False
            for row in run:
                if self._is_total(row, parts, inwards[length:]) and all(
                    self._goes_with(other, row, parts) for other in run if other != row
                ):
                    alike = [other for other in inwards[length:] if self._opening(other) == self._opening(row)]
                    before = inwards[length : length + len(alike)]
                    return run + alike if alike == before and len(alike) < len(inwards) - length - 1 else run
        return []

    def _opening(self, row: int) -> str:
        return next(iter(re.findall(r"\w+", self._body.label(row))), "")

    def _is_set_apart(self, row: int) -> bool:
        """A total has a label of its own, or none where others have one."""
        cells = self._body.row(row)
        kinds = list(map(cell_kind, cells))
        if "text" not in kinds:
            return self._body.lacks_its_label(cells)
        return "date" not in kinds and self._body.is_rare(kinds.index("text"), row)

    def _goes_with(self, row: int, total: int, parts: np.ndarray) -> bool:
        label = self._body.label(row)
        if MAYBE_TOTAL.fullmatch(label) or STATISTIC.fullmatch(label):
            return True
        if self._opening(row) == self._opening(total):
            return self._opening(row) != self._opening(int(parts.argmax()))
        columns = (contents.numbers().values for contents in self._numeric)
        return any(is_mean(values[row], values[parts]) for values in columns)

    def _is_total(self, row: int, parts: np.ndarray, near: list[int]) -> bool:
        if not any(self._stands_out(contents, row, near) for contents in self._numeric):
            return False
        pairs = [(values[row], values[parts]) for values in (contents.numbers().values for contents in self._numeric)]
        adding = [(total, values) for total, values in pairs if is_sum(total, values)]
        if MAYBE_TOTAL.fullmatch(self._body.label(row)):
            return bool(adding)
        # A number that does not add up is no objection if it lies among the rest, as an average or a rate does.
        others = [(value, values) for value, values in pairs if not np.isnan(value) and not is_sum(value, values, 0)]
        unexplained = sum(not ((values <= value).any() and (values >= value).any()) for value, values in others)
        doubts = unexplained + (len(adding) == 1 and not is_sum(*adding[0], fewest=3))
        odds = math.prod(_odds(*pair) for pair in adding) * 3 ** (len(adding) - 1) / 10**doubts
        return bool(adding) and odds * self._oddness(row) >= _CONVINCING

    def _oddness(self, row: int) -> int:
        """Odds that a row is no observation, because it lacks a cell that all others have or has a word for a date."""
        body = self._body
        for cell, sample, kind in zip(body.row(row), body.samples, body.kinds, strict=True):
            if (not cell and sample.count("") <= 1) or (kind != "text" and cell_kind(cell) == "text"):
                return 10
        return 1

    def _stands_out(self, contents: Contents, row: int, near: list[int]) -> bool:
        """A quick test, which spares a long table the reading of all its numbers."""
        if len(contents.cells) <= BLOCK_ROWS:
            return True
        sizes = [max(abs(number(contents.cells[each], mark) or 0) for mark in MARKS) for each in (row, *near)]
        return sizes[0] > sum(sizes[1:])

    def _named_subtotals(self) -> list[int]:
        """Rows such as `North Total`. When half add up, the others are those of groups with one row."""
        labelled = {
            row
            for contents in self._body.columns[:_LABEL_COLUMNS]
            for part in ("otal", "OTAL")
            for row, cell in contents.cells.holding(part)
            if self._observed[row] and MAYBE_TOTAL.fullmatch(folded(cell))
        }
        if not labelled:
            return []
        rows = sorted(labelled)
        columns = [contents.numbers().values for contents in self._numeric]
        adding = max(sum(odds > 1 for odds in each) for each in _subtotal_odds(rows, columns, self._observed))
        return rows if 2 * adding >= len(rows) else []

    def _marked_subtotals(self) -> list[int]:
        """Rows with any one mark that nearly all add up. The first block of a long table must show it."""
        head = [Contents(Cells(each.cells.blocks[:1]), each.notation) for each in self._body.columns]
        if not self._body.table.rows:
            return []
        numbers = [each.numbers().values for each, kind in zip(head, self._body.kinds, strict=True) if kind == "number"]
        for mark in islice(dict.fromkeys(self._marks(numbers)), 12):
            if self._subtotals_with(mark, head[mark.place].cells, numbers):
                numbers = [contents.numbers().values for contents in self._numeric]
                return self._subtotals_with(mark, self._body.columns[mark.place].cells, numbers)
        return []

    def _marks(self, numbers: list[np.ndarray]) -> Iterator[_Mark]:
        """What sets apart a row that is the sum of all above it, or a first row that is the sum of the next few."""
        rows = np.flatnonzero(self._observed[: len(numbers[0])])
        if len(rows) < 5:
            return
        for column in numbers[:8]:
            values = np.nan_to_num(column[rows])
            before = np.cumsum(values) - values
            closing = np.flatnonzero(np.isclose(values, before, rtol=1e-3, atol=0) & (values != 0))[:2].tolist()
            pairs = [(place, place - 1) for place in closing]
            pairs += [(top, top + 1) for top in (0, 1) if np.isclose(np.cumsum(values[top + 1 :]), values[top]).any()]
            for place, beside in pairs:
                cells, others = (self._body.row(int(rows[each]))[:_LABEL_COLUMNS] for each in (place, beside))
                for index, (cell, other) in enumerate(zip(cells, others, strict=True)):
                    words = [word for word in re.findall(r"[^\W\d]+", cell) if word not in other]
                    yield from (_Mark(index, word) for word in words)
                    if other and not cell:
                        yield _Mark(index, "")

    def _subtotals_with(self, mark: _Mark, cells: Cells, numbers: list[np.ndarray]) -> list[int]:
        observed = self._observed[: len(cells)]
        holding = cells.holding(mark.word) if mark.word else ((row, cell) for row, cell in enumerate(cells) if not cell)
        rows = [row for row, _ in holding if observed[row]]
        if len(rows) < 2:
            return []
        for odds in _subtotal_odds(rows, numbers, observed):
            convincing = sum(map(math.log, filter(None, odds))) >= math.log(_CONVINCING / (1 if mark.word else 10))
            if convincing and sum(each > 1 for each in odds) >= 2 and 10 * odds.count(0) <= len(rows):
                return rows
        return []


def _subtotal_odds(rows: list[int], columns: list[np.ndarray], observed: np.ndarray) -> Iterator[list[float]]:
    """For each row, the odds that it totals its group or the whole table: with groups above it, and then below.

    They are 0 where it does not, and 1 where it only repeats a group of one row.
    """
    observed = observed.copy()
    observed[rows] = False
    parts = [values[observed] for values in columns]
    wholes = [float(np.nansum(part)) if np.count_nonzero(part) > 1 else np.nan for part in parts]
    bounds = [0, *np.cumsum(observed)[rows].tolist(), int(observed.sum())]

    def odds(row: int, start: int, end: int) -> float:
        best = 0.0
        for values, part, whole in zip(columns, parts, wholes, strict=True):
            if is_sum(values[row], part[start:end]):
                return max(_odds(values[row], part[start:end]), 2)
            if _is_close(values[row], whole):
                return 2
            best = max(best, float(is_sum(values[row], part[start:end], fewest=1)))
        return best

    for groups in (pairwise(bounds[:-1]), pairwise(bounds[1:])):
        yield [odds(row, *group) for row, group in zip(rows, groups, strict=True)]
