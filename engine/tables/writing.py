"""A table as a CSV file that reads back the same."""

import csv
import io
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.errors import InputError
from engine.tables.cells import stored, written
from engine.tables.column import Column
from engine.tables.formulas import defused
from engine.tables.reading import Codes, Reading
from engine.tables.table import Table


class Csv(NamedTuple):
    data: bytes  # UTF-8 with the byte-order mark that Excel needs
    reading: Reading  # the recipe keys under which it is read with no guessing


def to_csv(table: Table) -> Csv:
    """Cells stay as written, except that decimal commas become points and dates get one order.

    The file would settle an open question about a decimal mark, so that is raised instead.
    """
    columns = [table.column(place) for place in range(len(table.names))]
    for column in columns:
        if column.kind == "number" and (doubt := column.ambiguity("number")):
            remedy = "Set the decimal mark under How it is read, and export again."
            raise InputError(f"{doubt.question} {remedy}", field="decimal", column=column.name, row=doubt.row)
    data = io.BytesIO()
    with io.TextIOWrapper(data, "utf-8-sig", "replace", newline="") as text:
        writer = csv.writer(text)
        writer.writerow(map(defused, table.names))
        rows = zip(*map(_portable_cells, columns), strict=True)
        # In one column, an empty cell would be an empty line, which is no row at all.
        writer.writerows(rows if len(columns) != 1 else ([cell or "#N/A"] for (cell,) in rows))
        text.flush()
        return Csv(data.getvalue(), _reading(columns))


def _portable_cells(column: Column) -> Iterator[str]:
    cells = column.stored_cells()
    contents = column.contents
    if column.kind == "date" and contents.dates().convention is not None:
        dates = column.own_rows(contents.dates().values)
        for row in np.flatnonzero(~np.isnat(dates)).tolist():
            cells[row] = stored(dates[row])
    elif column.decimal == "," and not column.unit_clash():  # bare numbers would hide the clash
        values = column.own_rows(contents.numbers().values)
        below = column.own_rows(contents.below_limit())
        for row in np.flatnonzero(~np.isnan(values)).tolist():
            cells[row] = f"<{written(stored(values[row]))}" if below[row] else stored(values[row])
    return (defused(written(cell)) for cell in cells)


def _reading(columns: list[Column]) -> Reading:
    codes: dict[str, Codes] = {column.name: column.contents.notation.missing for column in columns}
    shared = set(codes.values())
    return Reading(
        encoding="utf-8",
        decimal=".",
        header_row=1,
        separator=",",
        all_rows=True,
        missing=shared.pop() if len(shared) == 1 else {name: own for name, own in codes.items() if own},
        types={column.name: kind for column in columns if (kind := column.contents.notation.kind)},
    )
