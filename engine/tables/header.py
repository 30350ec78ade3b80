"""Finding the row of names among the titles above a table and the units below it."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_high
from typing import NamedTuple

from engine.tables.cells import written
from engine.tables.dates import is_date
from engine.tables.grid import Row
from engine.tables.labels import meaning
from engine.tables.notation import Kind, Notation, folded
from engine.tables.numerals import is_number

COLUMNS_JUDGED = 60  # enough to tell a header from data, however wide the table
_MISSING = Notation().missing_values()
_REMARK = re.compile(r"```|sep=|#[ #]|//|.*:$")
_UNIT = re.compile(
    r"\(.*\)|\[.*\]|(?:in |per )?(?:[%‰#$€£¥]|°[cf]?|[kmcµμnd]?[gmls]|[kmg]?wh?|[kmgt]b|[kh]?pa|[hdtk]|k[$€£]|lbs?"
    r"|oz|ft|in|mi|mph|ppm|min|sec|hrs?"
    r"|(?:second|minute|hour|day|week|month|year|unit|count|piece|item|thousand|million"
    r"|dollar|euro|pound|gram|tonne|metre|meter)s?|pcs|qty|n|no\.|number|percent|pct|usd|eur|gbp|chf|jpy|cad|aud|mmol"
    r"|text|date|[ymd]{2,4}[-/.][ymd]{2}[-/.][ymd]{2,4}|y/n|yes/no|0/1)[²³23]?(?: ?/ ?\w+)?"
)


class Header(NamedTuple):
    row: int | None  # the index of the row of names, if there is one
    data_start: int
    has_units: bool
    heads_values: bool  # there are names with numbers, dates or yes/no under them


def cell_kind(cell: str) -> Kind | None:
    """What one cell is, judged alone. None if it is missing."""
    text = folded(written(cell))
    if text in _MISSING:
        return None
    if is_number(cell):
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


def find_header(head: list[Row], header_row: int | None = None) -> Header:
    """`header_row` counts from 1, and 0 says that there is none."""
    top = _Top(head)
    if not top.used or header_row == 0:
        return Header(None, 0, has_units=False, heads_values=False)
    first_data = top.first_data_row()
    index = top.best_names(first_data) if header_row is None else header_row - 1
    if index is None:
        titles = [row for row in top.used if row < first_data and top.filled[row] == 1 < top.usual]
        return Header(None, max(titles, default=-1) + 1, has_units=False, heads_values=False)
    has_units = index + 1 < len(head) and top.holds_units(index + 1)
    heads_values = sum(top.holds_data(row) for row in top.used if row > index) > 1
    return Header(index, index + 1 + has_units, has_units, heads_values)


class _Top:
    """The first rows of a grid, with the kind of each cell."""

    def __init__(self, head: list[Row]) -> None:
        width = max(map(len, head), default=0)
        rows = [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in head]
        judged = [place for place in range(width) if any(row[place] for row in rows)][:COLUMNS_JUDGED]
        self.rows = [[row[place] for place in judged] for row in rows]
        self.kinds = [list(map(cell_kind, row)) for row in self.rows]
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
        """Names that look like data: years in a row, 0 1 2, or some words among numbers."""
        cells = [written(self.rows[row][place]) for place in self.typed if self.rows[row][place]]
        counted = [int(cell) for cell in cells if re.fullmatch(r"(19|20)[0-9]{2}", cell)]
        in_step = len(counted) == len(cells) > 1 and counted == sorted(set(counted)) and counted[-1] - counted[0] < 100
        below = [written(self.rows[later][place]) for later in self.used if later > row for place in self.typed]
        years_below = any(re.fullmatch(r"(19|20)[0-9]{2}", cell) for cell in below[: len(cells)])
        worded = any(self.kinds[row][place] == "text" and self.rows[row][place][0].isalpha() for place in self.typed)
        return worded or (in_step and not years_below)

    def holds_units(self, row: int) -> bool:
        cells = {place: folded(cell) for place, cell in enumerate(self.rows[row]) if cell.strip("-–— ")}
        units = {place for place, cell in cells.items() if _UNIT.fullmatch(cell) and not is_number(cell)}
        if self._fitting(row) or not self.typed:
            return False
        if units & set(self.typed):
            return 2 * len(units) > len(cells) or (len(units) > 1 and 2 * len(units) == len(cells))
        words = all(self.kinds[row][place] == "text" and cell[0].isalpha() for place, cell in cells.items())
        return len(set(cells.values())) > 1 and set(cells) <= set(self.typed) and words and len(cells) < self.usual
