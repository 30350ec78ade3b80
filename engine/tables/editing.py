"""What a spreadsheet can do to a table. Rows and columns are places from 0."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np

from engine.errors import InputError
from engine.tables import limits
from engine.tables.cells import Cells, stored, written
from engine.tables.column import Column
from engine.tables.contents import Contents
from engine.tables.formulas import defused, revived
from engine.tables.notation import Notation, folded
from engine.tables.table import Table


def type_cell(table: Table, row: int, column: int, text: str) -> Table:
    """The row after the last is added."""
    return (insert_rows(table, row) if row == table.rows else table).with_cell(row, column, text)


def paste_block(table: Table, row: int, column: int, text: str) -> Table:
    """Put cells copied from a spreadsheet at a place, growing the table to fit them."""
    block = _block(text)
    width = max(map(len, block), default=0)
    if not width:
        return table
    limits.check(column + width, limits.COLUMNS, "The table would have {} columns")
    limits.check(max(table.rows, row + len(block)) * (column + width), limits.CELLS, "The table would have {} cells")
    while len(table.names) < column + width:
        table = insert_column(table, len(table.names))
    if row + len(block) > table.rows:
        table = insert_rows(table, table.rows, row + len(block) - table.rows)
    changes: dict[int, dict[int, str]] = {column + offset: {} for offset in range(width)}
    for index, cells in enumerate(block, row):
        for place, cell in enumerate(cells or [""], column):
            changes[place][index] = revived(cell)
    return table.with_cells(changes)


def only_cell(text: str) -> str | None:
    """What was copied, if that is a single cell. Pasting it fills a selection."""
    block = _block(text)
    return revived(block[0][0]) if list(map(len, block)) == [1] else None


def _block(text: str) -> list[list[str]]:
    """Spreadsheets quote a cell that holds a line break, and leave other quotation marks as they are."""
    try:
        return list(csv.reader(io.StringIO(text, newline=""), "excel-tab", strict=True))
    except csv.Error:
        return [line.split("\t") for line in text.splitlines()]


def copy_block(table: Table, rows: Iterable[int], columns: Sequence[int]) -> str:
    """Cells as a spreadsheet pastes them."""
    taken, text = table.take(rows), io.StringIO()
    cells = [map(defused, _written_cells(taken.column(place))) for place in columns]
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(zip(*cells, strict=True))
    return text.getvalue()


def _written_cells(column: Column) -> Iterable[str]:
    """Fetching one cell costs about as much as unpacking 300."""
    few = 300 * len(column) < len(column.contents.cells)
    return map(column.cell, range(len(column))) if few else map(written, column.stored_cells())


def fill_block(table: Table, rows: Iterable[int], columns: Iterable[int], text: str = "") -> Table:
    return table.with_cells(dict.fromkeys(columns, dict.fromkeys(rows, text)))


def insert_rows(table: Table, at: int, number: int = 1) -> Table:
    return table.with_rows_added([{}] * number, at)


def insert_column(table: Table, at: int, name: str = "") -> Table:
    name = (
        _free_name(table, name) if name else next(f"Column {n}" for n in count(at + 1) if not table.has(f"Column {n}"))
    )
    empty = Contents(Cells.empty(len(table.contents[0].cells) if table.contents else 0), Notation())
    return table.changed(
        names=(*table.names[:at], name, *table.names[at:]), contents=(*table.contents[:at], empty, *table.contents[at:])
    )


def delete_columns(table: Table, columns: Iterable[int]) -> Table:
    kept = sorted(set(range(len(table.names))).difference(columns))
    if not kept:
        return table.changed(names=(), contents=(), order=None, row_numbers=None)
    return table.changed(
        names=tuple(table.names[place] for place in kept), contents=tuple(table.contents[place] for place in kept)
    )


def rename_column(table: Table, column: int, name: str) -> Table:
    name = stored(name) if folded(name) == folded(table.names[column]) else _free_name(table, name)
    return table.changed(names=(*table.names[:column], name, *table.names[column + 1 :]))


def _free_name(table: Table, name: str) -> str:
    if not folded(name := stored(name)):
        raise InputError("A column needs a name. Type one.")
    if table.has(name):
        raise InputError(f'There is already a column "{name}". Choose another name.', column=name)
    return " ".join(name.split())


def sort_rows(table: Table, column: int, *, descending: bool = False) -> Table:
    """Equal rows keep their order. Cells that are missing or do not fit come last either way."""
    ranks = _ranks(table.contents[column])
    ranks = ranks if table.order is None else ranks[table.order]
    return table.changed(
        order=table.take(np.argsort(-ranks if descending else ranks, kind="stable")).order, row_numbers=None
    )


def _ranks(contents: Contents) -> np.ndarray:
    if contents.kind() == "number":
        return contents.numbers().values
    if contents.kind() == "date":
        return (contents.dates().values - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    codes, names = contents.labels()
    ranks = np.full(len(names) + 1, np.nan)
    ranks[sorted(range(len(names)), key=lambda code: folded(names[code]))] = np.arange(len(names))
    return ranks[codes]
