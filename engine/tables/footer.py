"""Rows among or below the data that are not observations: totals, notes and repeats of the header."""

import re
from collections.abc import Collection, Iterator

import numpy as np

from engine.tables.body import Body, quoted
from engine.tables.cells import written
from engine.tables.header import COLUMNS_JUDGED, cell_kind
from engine.tables.notation import folded
from engine.tables.table import Aside, Reason, Table
from engine.tables.totals import AVERAGE, MAYBE_TOTAL, STATISTIC, TOTAL, Totals, is_mean, is_sum

_NOTE = re.compile(
    r"(?:notes?|sources?|quelle) ?\d?[:.]|(?:generated|exported|created)(?::| by| on| at| from)"
    r"|[*†©]|```|# |// |\(?\d+ rows?\b|.*:$"
)
_LAST_ROWS = 100


def rows_aside(table: Table, left_out: Collection[int]) -> dict[int, Aside]:
    """By row index. The rows that the user has `left_out` still count towards a total."""
    body = _Footer(table)
    reasons: dict[int, Reason] = dict.fromkeys(body.repeated_headers(), "repeated header")
    reasons |= body.footer(reasons, left_out)
    for row in Totals(body, reasons).find():
        reasons[row] = "total"
    return {row: Aside(table.row_number(row), reason, quoted(body.row(row))) for row, reason in reasons.items()}


class _Footer(Body):
    def repeated_headers(self) -> list[int]:
        """As where two exports are joined. In one column of text, the name may be a label too."""
        names = list(map(folded, self.table.names[:COLUMNS_JUDGED]))
        named = [place for place, name in enumerate(names) if name]
        typed = [place for place in named if self.kinds[place] not in ("text", cell_kind(self.table.names[place]))]
        if not typed and len(named) < 2:
            return []
        name = self.table.names[place := (typed or named)[0]]
        rows = [row for row, cell in self.columns[place].cells.holding(name) if cell == name]
        return [row for row in rows[:10_000] if [folded(written(cell)) for cell in self.row(row)] == names]

    def footer(self, known: Collection[int], left_out: Collection[int]) -> dict[int, Reason]:
        """Work up from the last row, until one is data."""
        found: dict[int, Reason] = {}
        last_rows = range(self.table.rows - 1, max(self.table.rows - _LAST_ROWS, 0), -1)
        for row in last_rows:
            if row in known:
                continue
            if reason := self._reason(row):
                found[row] = reason
            elif row not in left_out:
                break
        return found

    def _reason(self, row: int) -> Reason | None:
        cells = self.row(row)
        first = next((place for place, cell in enumerate(cells) if cell), None)
        if first is None:
            return None
        label = folded(cells[first])
        if len(cells) > 1 or self.kinds[0] != "text":
            if TOTAL.fullmatch(label) and self.is_rare(first, row):
                return "total"
            if MAYBE_TOTAL.fullmatch(label) and (self.kinds[first] != "text" or self._adds_up(row)):
                return "total"
            if STATISTIC.fullmatch(label) and (self.kinds[first] != "text" or self._follows_summary(row)):
                return "total"
        if self.lacks_its_label(cells) and self._adds_up(row, fewest=3):
            return "total"
        return "note" if self._is_note(row, cells, label) else None

    def _numbers_in(self, row: int) -> Iterator[np.ndarray]:
        for contents, kind in zip(self.columns, self.kinds, strict=True):
            if kind == "number" and cell_kind(contents.cells[row]) == "number":
                yield contents.numbers().values

    def _adds_up(self, row: int, fewest: int = 2) -> bool:
        return any(is_sum(values[row], values[:row], fewest) for values in self._numbers_in(row))

    def _follows_summary(self, row: int) -> bool:
        """Max may be a person and Average a rating, so it takes a gap, a total or the true mean at or above them."""
        while row > 0:
            label = self.label(row)
            if not STATISTIC.fullmatch(label):
                return bool(TOTAL.fullmatch(label))
            if self._after_gap(row) or (AVERAGE.fullmatch(label) and self._is_mean(row)):
                return True
            row -= 1
        return False

    def _is_mean(self, row: int) -> bool:
        return any(is_mean(values[row], values[:row]) for values in self._numbers_in(row))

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
