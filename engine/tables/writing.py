"""A table as a CSV file that reads back the same."""

import csv
import io
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.tables.cells import stored, written
from engine.tables.column import Column
from engine.tables.formulas import defused
from engine.tables.reading import Codes, Reading
from engine.tables.table import Table


class Csv(NamedTuple):
    data: bytes  # UTF-8 with the byte-order mark that Excel needs
    reading: Reading  # the recipe keys under which it is read with no guessing


def to_csv(table: Table) -> Csv:
    """Cells stay as written, except that decimal commas become points and dates get one order."""
    columns = [table.column(place) for place in range(len(table.names))]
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
    cells, contents = column.stored_cells(), column.contents
    if column.kind in ("number", "date"):
        parsed = contents.numbers() if column.kind == "number" else contents.dates()
        if parsed.convention not in (None, "."):
            values = column.own_rows(parsed.values)
            for row in np.flatnonzero(~np.isnan(values)).tolist():
                cells[row] = stored(values[row])
    return (defused(written(cell)) for cell in cells)


def _reading(columns: list[Column]) -> Reading:
    codes: dict[str, Codes] = {column.name: column.contents.notation.missing for column in columns}
    shared = set(codes.values())
    return Reading(
        decimal=".",
        header_row=1,
        separator=",",
        all_rows=True,
        missing=shared.pop() if len(shared) == 1 else {name: own for name, own in codes.items() if own},
        types={column.name: kind for column in columns if (kind := column.contents.notation.kind)},
    )
