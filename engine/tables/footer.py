"""Rows among or below the data that are not observations: totals, notes and repeats of the header."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from engine.tables.cells import BETWEEN, written
from engine.tables.contents import Contents
from engine.tables.header import COLUMNS_JUDGED, cell_kind, column_kind
from engine.tables.notation import Kind, folded
from engine.tables.table import Aside, Reason, Table

_TOTALS = r"(?:grand |sub-? ?)?totals?|sum|summe|gesamt(?:summe|ergebnis)?|insgesamt|totaa?le?|somme|suma|合計|合计"
_TOTAL = re.compile(rf"\W*(?:{_TOTALS})(?: général| general)?\W*")
_MAYBE_TOTAL = re.compile(rf"(?:{_TOTALS}|all|overall)\b.*|.*\b(?:{_TOTALS})\W*")
_AVERAGE = re.compile(r"(?:average|avg|mean|median)\W*")
_STATISTIC = re.compile(rf"{_AVERAGE.pattern}|(?:count|min|max|minimum|maximum|std|sd|stdev)\W*")
_NOTE = re.compile(
    r"(?:notes?|sources?|quelle) ?\d?[:.]|(?:generated|exported|created)(?::| by| on| at| from)"
    r"|[*†©]|```|# |// |\(?\d+ rows?\b|.*:$"
)
_LAST_ROWS = 100


def rows_aside(table: Table) -> dict[int, Aside]:
    """By row index."""
    body = _Body(table)
    reasons: dict[int, Reason] = dict.fromkeys(body.repeated_headers(), "repeated header")
    reasons |= body.footer(reasons)
    for row in body.subtotals(reasons):
        reasons[row] = "total"
    return {row: Aside(table.row_number(row), reason, quoted(body.row(row))) for row, reason in reasons.items()}


def quoted(cells: Sequence[str]) -> str:
    return " · ".join(text for cell in cells if (text := written(cell).strip()))[:200]


def _rows_holding(contents: Contents, part: str) -> Iterator[tuple[int, str]]:
    start = 0
    for block in contents.cells.blocks:
        if part in block.text:
            yield from ((start + offset, cell) for offset, cell in enumerate(block.text.split(BETWEEN)) if part in cell)
        start += block.size


class _Body:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.columns = table.contents[:COLUMNS_JUDGED]
        self.samples = [contents.cells.blocks[0].cells()[:100] if table.rows else [] for contents in self.columns]
        self.kinds: list[Kind] = [column_kind(list(map(cell_kind, sample))) for sample in self.samples]

    def row(self, row: int) -> list[str]:
        return [contents.cells[row] for contents in self.columns]

    def repeated_headers(self) -> list[int]:
        """As where two exports are joined. In one column of text, the name may be a label too."""
        names = list(map(folded, self.table.names[:COLUMNS_JUDGED]))
        named = [place for place, name in enumerate(names) if name]
        typed = [place for place in named if self.kinds[place] not in ("text", cell_kind(self.table.names[place]))]
        if not typed and len(named) < 2:
            return []
        name = self.table.names[place := (typed or named)[0]]
        rows = [row for row, cell in _rows_holding(self.columns[place], name) if cell == name]
        return [row for row in rows[:10_000] if [folded(written(cell)) for cell in self.row(row)] == names]

    def footer(self, known: dict[int, Reason]) -> dict[int, Reason]:
        """Work up from the last row, until one is data."""
        found: dict[int, Reason] = {}
        last_rows = range(self.table.rows - 1, max(self.table.rows - _LAST_ROWS, 0), -1)
        for row in last_rows:
            if row not in known:
                if not (reason := self._reason(row)):
                    break
                found[row] = reason
        return found

    def _reason(self, row: int) -> Reason | None:
        cells = self.row(row)
        first = next((place for place, cell in enumerate(cells) if cell), None)
        if first is None:
            return None
        label = folded(cells[first])
        if len(cells) > 1 or self.kinds[0] != "text":
            if _TOTAL.fullmatch(label) and self._is_rare(first, row):
                return "total"
            if _MAYBE_TOTAL.fullmatch(label) and (self.kinds[first] != "text" or self._adds_up(row)):
                return "total"
            if _STATISTIC.fullmatch(label) and (self.kinds[first] != "text" or self._follows_summary(row)):
                return "total"
        if self._lacks_its_label(cells) and self._adds_up(row, fewest=3):
            return "total"
        return "note" if self._is_note(row, cells, label) else None

    def _is_rare(self, place: int, row: int) -> bool:
        """A label that many rows carry is a category, or marks subtotals, which must add up."""
        cells = self.columns[place].cells
        return self.kinds[place] != "text" or sum(cell == cells[row] for cell in self.samples[place]) <= 1

    def _lacks_its_label(self, cells: list[str]) -> bool:
        """Only numbers, where every other row has something more."""
        gaps = [sample for cell, sample in zip(cells, self.samples, strict=True) if not cell]
        numbers = all(cell_kind(cell) == "number" for cell in cells if cell)
        return numbers and any(sample.count("") <= 1 for sample in gaps)

    def _numbers_in(self, row: int) -> Iterator[np.ndarray]:
        for contents, kind in zip(self.columns, self.kinds, strict=True):
            if kind == "number" and cell_kind(contents.cells[row]) == "number":
                yield contents.numbers().values

    def _adds_up(self, row: int, fewest: int = 2) -> bool:
        return any(_is_sum(values[row], values[:row], fewest) for values in self._numbers_in(row))

    def _follows_summary(self, row: int) -> bool:
        """Max may be a person and Average a rating, so it takes a gap, a total or the true mean at or above them."""
        while row > 0:
            label = folded(next(filter(None, self.row(row)), ""))
            if not _STATISTIC.fullmatch(label):
                return bool(_TOTAL.fullmatch(label))
            if self._after_gap(row) or (_AVERAGE.fullmatch(label) and self._is_mean(row)):
                return True
            row -= 1
        return False

    def _is_mean(self, row: int) -> bool:
        pairs = [(values[row], values[:row][~np.isnan(values[:row])]) for values in self._numbers_in(row)]
        return any(len(earlier) > 1 and np.isclose(value, earlier.mean(), rtol=0.005) for value, earlier in pairs)

    def _after_gap(self, row: int) -> bool:
        return self.table.row_number(row) - self.table.row_number(row - 1) > 1

    def _is_note(self, row: int, cells: list[str], label: str) -> bool:
        filled = {place: kind for place, cell in enumerate(cells) if (kind := cell_kind(cell))}
        if any(kind != "text" and kind == self.kinds[place] for place, kind in filled.items()):
            return label.endswith(":") and self._after_gap(row)
        if not any(re.search(r"[^\W\d]{2}|```|[-=_]{3}", cells[place]) for place in filled):
            return False  # missing values, or a slip of the finger
        if any(self.samples[place][:row].count(cells[place]) for place in filled):
            return False
        out_of_place = any(self.kinds[place] != "text" for place in filled)
        prose = any(self._is_prose(place, cells[place]) for place in filled)
        if _NOTE.match(label):
            return len(filled) < len(cells) or out_of_place or prose or label.startswith("```")
        if len(filled) == len(cells):
            return prose and (self._after_gap(row) or self.kinds in (["number"], ["date"]))
        if 2 * len(filled) > len(cells):
            return False
        if out_of_place or (prose and self._after_gap(row)):
            return True
        unusual = prose or self._after_gap(row) or 2 * len(filled) < len(cells)
        return unusual and not self._is_often_so_empty(len(filled), row)

    def _is_prose(self, place: int, cell: str) -> bool:
        usual = sorted(other.count(" ") for other in self.samples[place])
        return cell.count(" ") >= 2 + usual[len(usual) // 2]

    def _is_often_so_empty(self, filled: int, row: int) -> bool:
        """Whether rows in the midst of the data have as few cells."""
        counts = [sum(map(bool, cells)) for cells in zip(*self.samples, strict=True)][:row]
        last_full = max((index for index, count in enumerate(counts) if 2 * count > len(self.columns)), default=0)
        return 2 * last_full < len(counts) - 2 or any(count <= filled for count in counts[: last_full + 1])

    def subtotals(self, known: dict[int, Reason]) -> list[int]:
        """Rows such as `North Total` that equal the sum of the rows since the last of them, or of all the others."""
        labelled = {
            row
            for contents in self.columns[:3]
            for part in ("otal", "OTAL")
            for row, cell in _rows_holding(contents, part)
            if row not in known and _MAYBE_TOTAL.fullmatch(folded(cell))
        }
        if not labelled:
            return []
        observed = np.ones(self.table.rows, bool)
        observed[[*labelled, *known]] = False
        numbers = [c.numbers().values for c, kind in zip(self.columns, self.kinds, strict=True) if kind == "number"]
        parts = [values[observed] for values in numbers]
        rows = sorted(labelled)
        ends = np.cumsum(observed)[rows].tolist()
        grand = [np.nansum(values) if np.count_nonzero(values) > 1 else np.nan for values in parts]
        found = [
            row
            for row, start, end in zip(rows, [0, *ends], ends, strict=False)
            if any(
                _is_sum(values[row], part[start:end]) or _is_close(values[row], whole)
                for values, part, whole in zip(numbers, parts, grand, strict=True)
            )
        ]
        # When half add up, the others are those of groups with one row; when few do, it is chance.
        return rows if 2 * len(found) >= len(rows) else []


def _is_sum(total: float, parts: np.ndarray, fewest: int = 2) -> bool:
    """A sum of fewer than `fewest` parts could too easily be chance."""
    return int(np.count_nonzero(np.nan_to_num(parts))) >= fewest and _is_close(total, np.nansum(parts))


def _is_close(total: float, exact: float) -> bool:
    return bool(abs(total - exact) <= 1e-3 * abs(exact))  # the parts may have been rounded
