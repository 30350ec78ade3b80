"""Puts columns or tables end to end, so that each part keeps the meaning that its own dialect gave it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.tables import limits
from engine.tables.cells import EXACT, Block, Cells, packed, stored
from engine.tables.contents import Contents
from engine.tables.derived import Values, rows_of
from engine.tables.notation import Mark, folded
from engine.tables.numerals import number, without_below
from engine.tables.table import Table

_OTHER_MARKS = str.maketrans(".,", ",.")


def end_to_end(parts: Sequence[Contents]) -> Contents:
    """Cells stay as written, unless their decimal mark or order of dates is not that of the first part to have one."""
    worked_out = [part.values for part in parts if isinstance(part, Values)]
    if len(worked_out) == len(parts) and len({values.dtype for values in worked_out}) == 1:
        return Values(np.concatenate(worked_out))
    marks = [part.numbers().convention if part.likely_kind() == "number" else None for part in parts]
    orders = [part.dates().convention if part.likely_kind() == "date" else None for part in parts]
    mark: Mark | None = next(("," if each == "," else "." for each in marks if each), None)
    order = next((each for each in orders if each is not None), None)
    blocks: list[Block] = []
    for part, own_mark, own_order in zip(parts, marks, orders, strict=True):
        if mark and own_mark not in (None, mark):
            blocks += _with_mark(part, mark)
        elif own_order not in (None, order):
            blocks += _as_dates(part)
        else:
            blocks += part.cells.blocks
    notation = parts[0].notation
    shared_missing = tuple(code for code in notation.missing if all(code in part.notation.missing for part in parts))
    notation = replace(notation, file_decimal=mark or notation.file_decimal, missing=shared_missing)
    return Contents(Cells(blocks), notation)


def _with_mark(part: Contents, mark: Mark) -> list[Block]:
    """The marks are swapped where that gives the same number, which keeps a currency in sight."""
    rewritten: dict[str, str] = {}
    cells = list(part.cells)
    for cell, value in zip(cells, part.numbers().values.tolist(), strict=True):
        if cell not in rewritten and value == value and not cell.startswith(EXACT):
            swapped = cell.translate(_OTHER_MARKS)
            rewritten[cell] = swapped if number(without_below(swapped), mark) == value else stored(value)
    return packed([rewritten.get(cell, cell) for cell in cells])


def _as_dates(part: Contents) -> list[Block]:
    dates = part.dates().values.tolist()
    return packed([cell if date is None else stored(date) for cell, date in zip(part.cells, dates, strict=True)])


def appended(tables: Sequence[Table]) -> Table:
    """The first table with the rows of all, matched by column name. A column that one lacks is empty in its rows."""
    names: dict[tuple[str, int], str] = {}
    columns = [_by_name(table) for table in tables]
    for table, own in zip(tables, columns, strict=True):
        for key, name in zip(own, table.names, strict=True):
            names.setdefault(key, name)
    check_together(sum(table.rows for table in tables), len(names))
    contents = []
    for key in names:
        notation = next(own[key].notation for own in columns if key in own)
        parts = [
            own.get(key) or Contents(Cells.empty(table.rows), notation)
            for table, own in zip(tables, columns, strict=True)
        ]
        # The first table's choices, such as its codes for missing, hold for the rows that join it.
        stated = parts[0].notation
        whole = end_to_end(parts)
        contents.append(Contents(whole.cells, replace(whole.notation, missing=stated.missing)))
    return replace(tables[0], names=tuple(names.values()), contents=tuple(contents), order=None, row_numbers=None)


def check_together(rows: int, columns: int) -> None:
    limits.check(columns, limits.COLUMNS, "Together the files have {} columns")
    limits.check(rows * columns, limits.CELLS, "Together the files have {} cells")


def _by_name(table: Table) -> dict[tuple[str, int], Contents]:
    """By folded name and, since a name may head two columns, by how many before it have that name."""
    contents = table.contents if table.order is None else rows_of(table.contents, table.order)
    seen: dict[str, int] = {}
    found = {}
    for name, each in zip(map(folded, table.names), contents, strict=True):
        seen[name] = seen.get(name, -1) + 1
        found[name, seen[name]] = each
    return found
