"""The rows below a header, while it is being decided which of them are data."""

from collections.abc import Sequence

from engine.tables.cells import written
from engine.tables.header import COLUMNS_JUDGED, cell_kind, column_kind
from engine.tables.notation import Kind, folded
from engine.tables.table import Table


def quoted(cells: Sequence[str]) -> str:
    return " · ".join(text for cell in cells if (text := written(cell).strip()))[:200]


class Body:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.columns = table.contents[:COLUMNS_JUDGED]
        self.samples = [contents.cells.blocks[0].cells()[:100] if table.rows else [] for contents in self.columns]
        self.kinds: list[Kind] = [column_kind(list(map(cell_kind, sample))) for sample in self.samples]

    def row(self, row: int) -> list[str]:
        return [contents.cells[row] for contents in self.columns]

    def label(self, row: int) -> str:
        """The row's first cell that is not empty, folded."""
        return folded(next(filter(None, (contents.cells[row] for contents in self.columns)), ""))

    def is_rare(self, place: int, row: int) -> bool:
        """A label that many rows carry is a category, or marks subtotals, which must add up."""
        return self.kinds[place] != "text" or self.samples[place].count(self.columns[place].cells[row]) <= 1

    def lacks_its_label(self, cells: list[str]) -> bool:
        """Only numbers, where every other row has something more."""
        gaps = [sample for cell, sample in zip(cells, self.samples, strict=True) if not cell]
        numbers = all(cell_kind(cell) == "number" for cell in cells if cell)
        return numbers and any(sample.count("") <= 1 for sample in gaps)
