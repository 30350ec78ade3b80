"""Finding the row of names among the titles above a table and the units below it."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_high
from typing import Literal, NamedTuple

import numpy as np

from engine.tables.cells import written
from engine.tables.dates import is_date
from engine.tables.grid import Row
from engine.tables.labels import meaning
from engine.tables.notation import UNSAVED, Kind, Notation, folded
from engine.tables.numerals import is_amount, is_number
from engine.tables.subheadings import is_rule, is_subheading, joined_names, tidy_names

COLUMNS_JUDGED = 60  # enough to tell a header from data, however wide the table
_MISSING = Notation().missing_values() | {folded(UNSAVED)}
_MOST_SUBHEADINGS = 3
_YEAR = re.compile(r"(?:1[89]|20)[0-9]{2}")
_REMARK = re.compile(r"```|sep=|#[ #]|//|.*:$")
_UNIT = re.compile(
    r"\(.*\)|\[.*\]|(?:in |per )?(?:[%‰#$€£¥]|°[cf]?|[kmcµμnd]?[gmls]|[kmg]?wh?|[kmgt]b|[kh]?pa|[hdtk]|k[$€£]|lbs?"
    r"|oz|ft|in|mi|mph|ppm|min|sec|hrs?"
    r"|(?:second|minute|hour|day|week|month|year|unit|count|piece|item|thousand|million"
    r"|dollar|euro|pound|gram|tonne|metre|meter)s?|pcs|qty|n|no\.|number|percent|pct|usd|eur|gbp|chf|jpy|cad|aud|mmol"
    r"|text|date|[ymd]{2,4}[-/.][ymd]{2}[-/.][ymd]{2,4}|y/n|yes/no|0/1)[²³23]?(?: ?/ ?\w+)?"
)


Below = Literal["units", "heading", "rule"]


class Header(NamedTuple):
    row: int | None  # the index of the row of names, if there is one
    names: list[str]
    data_start: int
    below: tuple[Below, ...] = ()  # the rows between the names and the data
    heads_values: bool = False  # there are names with numbers, dates or yes/no under them


def cell_kind(cell: str) -> Kind | None:
    """What one cell is, judged alone. None if it is missing."""
    text = folded(written(cell))
    if text in _MISSING:
        return None
    if is_amount(cell):
        return "number"
    if len(text) > 1 and meaning(text) in ("yes", "no"):  # y and n are common names
        return "yes_no"
    return "date" if any(map(str.isdigit, text)) and is_date(cell) else "text"


def column_kind(kinds: Sequence[Kind | None]) -> Kind:
    """What most cells are, from the first that is not text."""
    present = [kind for kind in kinds if kind]
    start = next((index for index, kind in enumerate(present) if kind != "text"), 0)
    counts = Counter(present[start:])
    kind, count = counts.most_common(1)[0] if counts else ("text", 0)
    return kind if 2 * count > len(present) - start and 4 * count >= min(len(present), 40) else "text"


def find_header(head: list[Row], header_row: int | None = None, *, all_rows: bool = False) -> Header:
    """`header_row` counts from 1, and 0 says that there is none. With `all_rows`, the data start right below it."""
    top = _Top(head)
    unnamed = [""] * max(map(len, head), default=0)
    if not top.used or header_row == 0:
        return Header(None, unnamed, 0)
    first_data = top.first_data_row()
    index = top.best_names(first_data) if header_row is None else header_row - 1
    if index is None:
        titles = [row for row in top.used if row < first_data and top.filled[row] == 1 < top.usual]
        return Header(None, unnamed, max(titles, default=-1) + 1)
    if header_row is None and top.completes_row_above(index):
        index -= 1
    below = () if all_rows else top.rows_below(index)
    names = tidy_names(head[index])
    if below[:1] == ("heading",):
        names = joined_names(head[index], head[index + 1])
    elif header_row is None and top.repeats_under_groups(index):
        names = joined_names(head[index - 1], head[index])
    heads_values = sum(top.holds_data(row) for row in top.used if row > index) > 1
    return Header(index, names, index + 1 + len(below), below, heads_values)


class _Top:
    """The first rows of a grid, with the kind of each cell."""

    def __init__(self, head: list[Row]) -> None:
        width = max(map(len, head), default=0)
        rows = [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in head]
        judged = [place for place in range(width) if any(row[place] for row in rows)][:COLUMNS_JUDGED]
        self.rows = [[row[place] for place in judged] for row in rows]
        self.kinds = [[None if is_rule([cell]) else cell_kind(cell) for cell in row] for row in self.rows]
        self.filled = [sum(map(bool, row)) for row in self.rows]
        self.used = [row for row, count in enumerate(self.filled) if count]
        kinds = dict(enumerate(map(column_kind, zip(*self.kinds, strict=True))))
        self.typed = {place: kind for place, kind in kinds.items() if kind != "text"}
        body = [row for row in self.used if self._fitting(row)] or self.used
        self.usual = median_high([self.filled[row] for row in body] or [0])

    def _fitting(self, row: int) -> int:
        return sum(self.kinds[row][place] == kind for place, kind in self.typed.items())

    def _is_remark(self, row: int) -> bool:
        """A comment, or a detail of the export such as `Created:`, unless every cell is a label with a colon."""
        cells = [cell for cell in self.rows[row] if cell]
        return bool(cells and _REMARK.match(cells[0])) and not (len(cells) > 1 and cells[-1].endswith(":"))

    def holds_data(self, row: int) -> bool:
        present = sum(self.kinds[row][place] is not None for place in self.typed)
        return 2 * self._fitting(row) >= max(present, 1) and not self._is_remark(row)

    def first_data_row(self) -> int:
        """In a table of text alone, the row after the first full one."""
        start = self._after_preamble()
        rows = [row for row in self.used if row >= start]
        if not self.typed:
            return 1 + next((row for row in rows if self.filled[row] >= self.usual and not self._is_remark(row)), start)
        data = [row for row in rows if self.holds_data(row)]
        return next((row for row in data if 2 * self.filled[row] > self.usual), data[0] if data else len(self.rows))

    def _after_preamble(self) -> int:
        """Past a short block of titles or `key, value` details that an empty row parts from a full row of names."""
        for count, row in enumerate(self.used[:20]):
            words = [cell for cell, kind in zip(self.rows[row], self.kinds[row], strict=True) if kind == "text"]
            if count and not self.filled[row - 1] and len(words) == self.filled[row] >= self.usual:
                above = self.used[:count]
                titles = all(self.filled[earlier] < self.usual or self._is_remark(earlier) for earlier in above)
                if titles or (self._is_new(row) and row != self.used[-1] and self._could_be_details(above)):
                    return row
            if self.filled[row] > 2 and self.holds_data(row):
                break
        return self._after_details()

    def _after_details(self) -> int:
        """Past a few details such as `Year, 2026`, which pass for data but come before the first full row of names."""
        if self.usual < 2 or not self.typed:
            return 0
        for count, row in enumerate(self.used[:6]):
            named = all(self.kinds[row][place] == "text" for place in self.typed)
            if named and self.kinds[row].count("text") >= self.usual:
                above, below = self.used[:count], self.used[count + 1 :]
                details = sum(map(self.holds_data, above))
                narrow = all(self.filled[earlier] <= 2 for earlier in above)
                return row if narrow and 0 < details < sum(map(self.holds_data, below)) and self._is_new(row) else 0
        return 0

    def _could_be_details(self, rows: list[int]) -> bool:
        """In one or two columns, titles and details are as wide as the data, so only their content tells."""
        if not self.typed:
            return self.usual == 1 and len(rows) <= 3 and all(" " in max(self.rows[row]) for row in rows)
        return self.usual <= 2 and sum(map(self.holds_data, rows)) < self.usual

    def _is_new(self, row: int) -> bool:
        cells = [(place, cell) for place, cell in enumerate(self.rows[row]) if cell]
        return not any(any(map(str.isdigit, cell)) or self._recurs(row, place) for place, cell in cells)

    def _recurs(self, row: int, place: int) -> bool:
        """Whether the cell comes again in its column, other than in a repeated header."""
        cells = self.rows[row]
        return any(
            other[place] == cells[place] and (other != cells or self.usual == 1) for other in self.rows[row + 1 :]
        )

    def _name_score(self, row: int) -> float:
        """A point for each different name, and half a point more where it stands over numbers or dates."""
        scores = {}
        for place, cell in enumerate(self.rows[row]):
            if self.kinds[row][place] in (None, self.typed.get(place)) or not any(map(str.isalnum, cell)):
                continue
            recurs = place not in self.typed and self._recurs(row, place)
            scores[folded(cell)] = 0.5 * (len(cell) > 2) if recurs else 1 + 0.5 * (place in self.typed)
        # In a table of text, a row whose labels come again is data, even if the row above it lacks a name.
        follows_names = row > 0 and 2 * self.filled[row - 1] > max(self.usual, 2) and not self.typed
        return sum(scores.values()) / (2 if follows_names and min(scores.values(), default=1) < 1 else 1)

    def best_names(self, first_data: int) -> int | None:
        start = self._after_preamble()
        above = [row for row in self.used if start <= row < first_data]
        names = [row for row in above if not (row - 1 in above and self.usual > 1 and self.holds_units(row))]
        scores = {row: self._name_score(row) * (0.4 if self._is_remark(row) else 1) for row in names or above}
        best = max(scores, key=scores.__getitem__, default=None)
        while best is not None and scores.get(best + 1) == scores[best] and self._is_title_over(best):
            best += 1
        if self._are_years(first_data) and (best is None or self.filled[best] < self.filled[first_data]):
            return first_data
        if best is not None and scores[best] and 2 * self.filled[best] > min(self.usual, 2):
            return best
        if first_data < len(self.rows) and self._is_named_in_part(first_data):
            return first_data
        return best if best is not None and scores[best] and self.usual <= 2 else None

    def _is_title_over(self, row: int) -> bool:
        return (
            self.usual == 1 and " " in max(self.rows[row]) and self._is_new(row + 1) and not self.holds_units(row + 1)
        )

    def _is_named_in_part(self, row: int) -> bool:
        """Names that look like data: some words among numbers."""
        return any(self.kinds[row][place] == "text" and self.rows[row][place][0].isalpha() for place in self.typed)

    def _are_years(self, row: int) -> bool:
        """Different years, in any order, over numbers that are not years."""
        if row >= len(self.rows):
            return False
        places = [place for place, kind in self.typed.items() if self.kinds[row][place] == kind]
        cells = [written(self.rows[row][place]) for place in places]
        if not cells or not all(map(_YEAR.fullmatch, cells)) or len(set(cells)) < len(cells):
            return False
        years = list(map(int, cells))
        below = [written(self.rows[later][place]) for later in self.used if later > row for place in places]
        if len(years) > 2 and np.ptp(np.diff(years)) == 0:
            return not all(map(_YEAR.fullmatch, below)) or not below
        if len(years) > 1:
            return np.ptp(years) < 100 and 2 * sum(bool(_YEAR.fullmatch(cell)) for cell in below) <= len(below)
        # One year alone could be a number like those below it.
        alike = any(re.fullmatch(r"[0-9]{3,4}", cell) and 500 <= int(cell) <= 5000 for cell in below)
        labelled = self.kinds[row][0] == "text" and not self._recurs(row, 0)
        return labelled and len(below) > 1 and not alike

    def rows_below(self, names: int) -> tuple[Below, ...]:
        """The rows right under the names that still belong to the header."""
        found: list[Below] = []
        for row in range(names + 1, min(names + 1 + _MOST_SUBHEADINGS, len(self.rows))):
            fills_gaps = any(low and not high for high, low in zip(self.rows[names], self.rows[row], strict=True))
            units = "units" not in found and self.holds_units(row)
            if is_rule(self.rows[row]):
                found.append("rule")
            elif (fills_gaps or not units) and self._is_subheading(names, row):
                found.append("heading")
            elif units:
                found.append("units")
            else:
                break
        return tuple(found)

    def _is_subheading(self, names: int, row: int) -> bool:
        return is_subheading(self.rows[names], self.rows[row:], self.kinds[row], self.typed)

    def _could_name_groups(self, row: int) -> bool:
        return row >= 0 and self.filled[row] > 1 and not self._is_remark(row)

    def completes_row_above(self, row: int) -> bool:
        """Whether the row lacks names that the one above has, so that the two are one header."""
        if not self._could_name_groups(row - 1):
            return False
        lacking = any(high and not low for high, low in zip(self.rows[row - 1], self.rows[row], strict=True))
        return lacking and self._is_subheading(row - 1, row)

    def repeats_under_groups(self, row: int) -> bool:
        """As Q1 and Q2 do under each year."""
        names = list(filter(None, self.rows[row]))
        if len(set(names)) == len(names) or not self._could_name_groups(row - 1):
            return False
        joined = list(filter(None, joined_names(self.rows[row - 1], self.rows[row])))
        return len(set(joined)) == len(joined) >= len(names)

    def holds_units(self, row: int) -> bool:
        cells = {place: folded(cell) for place, cell in enumerate(self.rows[row]) if cell.strip("-–— ")}
        units = {place for place, cell in cells.items() if _UNIT.fullmatch(cell) and not is_number(cell)}
        if self._fitting(row) or not self.typed:
            return False
        if units & set(self.typed):
            return 2 * len(units) > len(cells) or (len(units) > 1 and 2 * len(units) == len(cells))
        words = all(self.kinds[row][place] == "text" and cell[0].isalpha() for place, cell in cells.items())
        return len(set(cells.values())) > 1 and set(cells) <= set(self.typed) and words and len(cells) < self.usual
