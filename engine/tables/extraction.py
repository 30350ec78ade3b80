"""From a grid of cells to the table within it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

import numpy as np

from engine.errors import InputError
from engine.tables import limits
from engine.tables.body import quoted
from engine.tables.cells import BETWEEN, Block, Cells
from engine.tables.contents import Contents
from engine.tables.date_columns import are_dates_in_digits
from engine.tables.footer import rows_aside
from engine.tables.formulas import revived
from engine.tables.grid import HEAD_ROWS, CellGrid, Row
from engine.tables.header import COLUMNS_JUDGED, Header, find_header
from engine.tables.notation import Mark, Notation
from engine.tables.numerals import shown_mark
from engine.tables.table import Aside, Table

if TYPE_CHECKING:
    from engine.tables.reading import Reading

_MARK_CELLS = 100_000  # judged in all


class Extracted(NamedTuple):
    table: Table
    header_row: int  # from 1; 0 if there is none
    aside: tuple[Aside, ...]
    hidden_rows: int


def extract(grid: CellGrid, name: str, reading: "Reading") -> Extracted:
    header = _header(grid, name, reading)
    names = list(map(revived, header.names))
    limits.check(len(names) * grid.height, limits.CELLS, f'"{name}" has {{}} cells')
    packing = _Packing(len(names))
    for first_number, chunk in _numbered(grid, header.data_start):
        packing.add(chunk, first_number)
    table = packing.table(names, Notation(separator=grid.separator or ""), name)
    left_out = {row: _left_out(table, row) for row in _rows_numbered(table, reading.leave_out)}
    all_data = reading.all_rows or grid.names is not None
    below = ({} if all_data else rows_aside(table, left_out)) | left_out
    hidden = [row for row in _rows_numbered(table, grid.hidden) if row not in below]
    dropped = [*below, *hidden] if reading.visible_only else list(below)
    _check_overlong(packing.overlong, {aside.row_number for aside in below.values()}, grid, len(names), name)
    header_number = 0 if header.row is None else header.row + 1
    aside = tuple(sorted([*_above(grid, header), *below.values()]))
    return Extracted(_finished(table, dropped), header_number, aside, len(hidden))


def row_checksums(table: Table) -> Iterator[int]:
    """Each row of a table just read, as `Aside.checksum` has it."""
    return map(_checksum, zip(*(contents.cells for contents in table.contents[:COLUMNS_JUDGED]), strict=True))


def _checksum(cells: Sequence[str]) -> int:
    return crc32(quoted(cells).encode("utf-8", "replace"))


def _left_out(table: Table, row: int) -> Aside:
    cells = [contents.cells[row] for contents in table.contents[:COLUMNS_JUDGED]]
    return Aside(table.row_number(row), "left out", quoted(cells), _checksum(cells))


def _header(grid: CellGrid, name: str, reading: "Reading") -> Header:
    if grid.names is not None:
        return Header(None, list(grid.names), 0)
    if (row := reading.header_row) and row > len(grid.head):
        message = f"The header cannot be row {row}: choose one of the first {min(len(grid.head), HEAD_ROWS)}."
        raise InputError(message, field="header_row")
    limits.check(max(map(len, grid.head), default=0), limits.COLUMNS, f'"{name}" has {{}} columns')
    return find_header(grid.head, reading.header_row, all_rows=reading.all_rows)


def _rows_numbered(table: Table, numbers: Sequence[int]) -> list[int]:
    return np.flatnonzero(np.isin(np.asarray(table.row_numbers), numbers)).tolist() if numbers else []


def _numbered(grid: CellGrid, start: int) -> Iterator[tuple[int, list[Row]]]:
    """The chunks from the row `start` on, each with the number of its first row."""
    done = 0
    for chunk in grid.chunks:
        skipped = max(start - done, 0)
        yield done + skipped + 1, chunk[skipped:]
        done += len(chunk)


def _above(grid: CellGrid, header: Header) -> Iterator[Aside]:
    for index, row in enumerate(grid.head[: header.data_start]):
        under = -1 if header.row is None else index - header.row - 1
        reason = header.below[under] if under >= 0 else "title"
        if index != header.row and reason != "rule" and (text := quoted(row)):
            yield Aside(index + 1, reason, text)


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


def _check_overlong(overlong: dict[int, str], aside: set[int], grid: CellGrid, width: int, name: str) -> None:
    """A separator inside a value shifts the cells after it into the wrong columns."""
    for number, text in overlong.items():
        if number not in aside:
            raise InputError(
                f'Row {number} of "{name}" has more cells than the {width} of its header: {text}. If a value holds '
                f'"{grid.separator}", put it in quotation marks. If a column has no name, add one.',
                field="data",
                line=number,
            )


def _file_mark(columns: list[Contents]) -> Mark | None:
    """The decimal mark, if all columns that show one agree. The wider the table, the fewer cells of each are judged."""
    most = max(_MARK_CELLS // max(len(columns), 1), 20)
    marks = set()
    for contents in columns:
        cells = contents.cells.sample(most)
        if not are_dates_in_digits(cells):
            marks.add(shown_mark(cells, contents.notation))
    marks.discard(None)
    return marks.pop() if len(marks) == 1 else None


def _finished(table: Table, aside: list[int]) -> Table:
    """Without the rows set aside, with a name for every column, and with the decimal mark that the file shows."""
    numbers = np.delete(np.asarray(table.row_numbers), aside)
    table = table.without_rows(aside) if aside else table
    used = [(name, c) for name, c in zip(table.names, table.contents, strict=True) if name or not c.cells.is_empty()]
    mark = _file_mark([contents for _, contents in used])
    unbroken = len(numbers) and numbers[-1] - numbers[0] + 1 == len(numbers)
    return Table(
        tuple(name or f"Column {place}" for place, (name, _) in enumerate(used, 1)),
        tuple(Contents(old.cells, replace(old.notation, file_decimal=mark)) for _, old in used),
        table.name,
        row_numbers=range(int(numbers[0]), int(numbers[-1]) + 1) if unbroken else numbers,
    )
