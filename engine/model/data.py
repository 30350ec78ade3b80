"""The part of a table that a model reads: the columns it names, in the rows where none of them is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from engine.errors import InputError
from engine.formulas.syntax import error_at
from engine.model.arithmetic import Array
from engine.model.graph import Node, constant
from engine.tables.labels import Labels, among
from engine.tables.table import Table

ROW = "row"


@contextmanager
def on_line(line: int) -> Iterator[None]:
    """Tie input errors raised inside to a line of the model, unless they already name one."""
    try:
        yield
    except InputError as error:
        if error.line is not None:
            raise
        raise error_at(line, error.message, column=error.column, row=error.row) from None


class ModelData:
    def __init__(self, table: Table, places: Array, columns: tuple[str, ...]) -> None:
        self.table = table
        self.places = places  # of the rows used, within the table
        self.rows = len(places)
        self.columns = columns
        self._numbers: dict[str, Node] = {}
        self._labels: dict[str, Labels] = {}

    def numbers(self, column: str) -> Node:
        if column not in self._numbers:
            self._numbers[column] = constant(self.table.column(column).numbers()[self.places])
        return self._numbers[column]

    def labels(self, column: str) -> Labels:
        """In order of first appearance. Where the table has no column `row`, that labels each row by its number."""
        if column not in self._labels:
            self._labels[column] = self._read_labels(column)
        return self._labels[column]

    def _read_labels(self, column: str) -> Labels:
        if column == ROW and column not in self.table.names:
            return Labels(np.arange(self.rows), tuple(map(str, range(1, self.rows + 1))))
        codes, names = among(self.table.column(column).labels(), self.places)
        return Labels(codes.astype(np.int64), names)

    def first_rows(self, column: str) -> Array:
        return np.unique(self.labels(column).codes, return_index=True)[1]

    def row_number(self, row: int) -> int:
        return self.table.row_number(int(self.places[row]))

    def cell(self, column: str, row: int) -> str:
        return self.table.column(column).cell(int(self.places[row]))
