"""From a grid of cells to the table within it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.errors import InputError
from engine.tables import limits
from engine.tables.cells import BETWEEN, Block, Cells, written
from engine.tables.contents import Contents
from engine.tables.dates import are_dotted_months
from engine.tables.footer import quoted, rows_aside
from engine.tables.formulas import revived
from engine.tables.grid import HEAD_ROWS, Grid, Row
from engine.tables.header import Header, find_header
from engine.tables.notation import Notation
from engine.tables.numerals import shown_mark
from engine.tables.table import Aside, Table


class Extracted(NamedTuple):
    table: Table
    header_row: int  # from 1; 0 if there is none
    aside: tuple[Aside, ...]


def extract(grid: Grid, name: str, header_row: int | None, *, all_rows: bool) -> Extracted:
    """With `all_rows`, no row below the header is set aside."""
    if header_row and header_row > len(grid.head):
        message = f"The header cannot be row {header_row}: choose one of the first {min(len(grid.head), HEAD_ROWS)}."
        raise InputError(message, field="header_row")
    width = max(map(len, grid.head), default=0)
    limits.check(width, limits.COLUMNS, f'"{name}" has {{}} columns')
    header = find_header(grid.head, header_row)
    if all_rows and header.has_units:
        header = header._replace(data_start=header.data_start - 1, has_units=False)
    if header.row is not None:
        names = [revived(" ".join(written(cell).split())) for cell in grid.head[header.row]]
    else:
        names = [""] * width
    limits.check(len(names) * grid.height, limits.CELLS, f'"{name}" has {{}} cells')
    packing = _Packing(len(names))
    for first_number, chunk in _numbered(grid, header.data_start):
        packing.add(chunk, first_number)
    table = packing.table(names, Notation(separator=grid.separator or ""), name)
    below = {} if all_rows else rows_aside(table)
    _check_overlong(packing.overlong, {aside.row_number for aside in below.values()}, grid, len(names), name)
    table = _finished(table, list(below))
    header_number = 0 if header.row is None else header.row + 1
    return Extracted(table, header_number, tuple(sorted([*_above(grid, header), *below.values()])))


def _numbered(grid: Grid, start: int) -> Iterator[tuple[int, list[Row]]]:
    """The chunks from the row `start` on, each with the number of its first row."""
    done = 0
    for chunk in grid.chunks:
        skipped = max(start - done, 0)
        yield done + skipped + 1, chunk[skipped:]
        done += len(chunk)


def _above(grid: Grid, header: Header) -> Iterator[Aside]:
    for index, row in enumerate(grid.head[: header.data_start]):
        if index != header.row and (text := quoted(row)):
            yield Aside(index + 1, "units" if header.has_units and index == header.data_start - 1 else "title", text)


class _Packing:
    """Turns rows into columns of blocks, leaving out empty rows."""

    def __init__(self, width: int) -> None:
        self.blocks: list[list[Block]] = [[] for _ in range(width)]
        self.row_numbers = [np.empty(0, np.int32)]
        self.overlong: dict[int, str] = {}  # rows with more cells than the header, by number

    def add(self, rows: list[Row], first_number: int) -> None:
        numbers = np.arange(first_number, first_number + len(rows), dtype=np.int32)
        if set(map(len, rows)) != {len(self.blocks)}:
            rows = [self._fitted(row, number) for number, row in enumerate(rows, first_number)]
        columns = [list(map(str.strip, column)) for column in zip(*rows, strict=True)]
        if all("" in column for column in columns):
            kept = [index for index, row in enumerate(zip(*columns, strict=True)) if any(row)]
            columns, numbers = [[column[index] for index in kept] for column in columns], numbers[kept]
        if len(numbers):
            self.row_numbers.append(numbers)
            for blocks, column in zip(self.blocks, columns, strict=True):
                text = BETWEEN.join(column)
                blocks.append(Block.joined(BETWEEN.join(map(revived, column)) if "'" in text else text, len(column)))

    def _fitted(self, row: Row, number: int) -> Row:
        width = len(self.blocks)
        if len(row) > width and len(self.overlong) < 1000 and "".join(row[width:]).strip():
            self.overlong[number] = quoted(row)
        return [*row[:width], *[""] * (width - len(row))]

    def table(self, names: list[str], notation: Notation, name: str) -> Table:
        columns = [(label, Cells(blocks)) for label, blocks in zip(names, self.blocks, strict=True)]
        used = [(label, cells) for label, cells in columns if label or not cells.is_empty()]
        if not used:
            raise InputError(f'"{name}" is empty. Check that the data were saved in it.', field="data")
        contents = tuple(Contents(cells, notation) for _, cells in used)
        return Table(tuple(label for label, _ in used), contents, name, row_numbers=np.concatenate(self.row_numbers))


def _check_overlong(overlong: dict[int, str], aside: set[int], grid: Grid, width: int, name: str) -> None:
    """A separator inside a value shifts the cells after it into the wrong columns."""
    for number, text in overlong.items():
        if number not in aside:
            raise InputError(
                f'Row {number} of "{name}" has more cells than the {width} of its header: {text}. If a value holds '
                f'"{grid.separator}", put it in quotation marks. If a column has no name, add one.',
                field="data",
            )


def _finished(table: Table, aside: list[int]) -> Table:
    """Without the rows set aside, with a name for every column, and with the decimal mark that the file shows."""
    numbers = np.delete(np.asarray(table.row_numbers), aside)
    table = table.without_rows(aside) if aside else table
    used = [(name, c) for name, c in zip(table.names, table.contents, strict=True) if name or not c.cells.is_empty()]
    samples = ((contents.cells.sample(), contents.notation) for _, contents in used)
    marks = {shown_mark(cells, notation) for cells, notation in samples if not are_dotted_months(cells)} - {None}
    mark = marks.pop() if len(marks) == 1 else None
    unbroken = len(numbers) and numbers[-1] - numbers[0] + 1 == len(numbers)
    return Table(
        tuple(name or f"Column {place}" for place, (name, _) in enumerate(used, 1)),
        tuple(Contents(old.cells, replace(old.notation, file_decimal=mark)) for _, old in used),
        table.name,
        row_numbers=range(int(numbers[0]), int(numbers[-1]) + 1) if unbroken else numbers,
    )
