"""A table that holds the rows that another shows, and nothing of the rows that it hides or was made from."""

from dataclasses import replace

import msgspec
import numpy as np

from engine.tables.cells import Cells, packed, stored
from engine.tables.column import Column
from engine.tables.contents import Contents
from engine.tables.settings import NO_SETTINGS, ColumnSettings
from engine.tables.table import Table


def excerpt(table: Table) -> Table:
    """Its cells are read as they were among all the others. `table` has no steps."""
    columns = [table.column(place) for place in range(len(table.names))]
    settings = {column.name: _settings(table.settings_of(column.name), column) for column in columns}
    return Table(
        table.names,
        tuple(map(_contents, columns)),
        table.name,
        row_numbers=table.row_numbers,
        notes=table.notes,
        settings={name: each for name, each in settings.items() if each != NO_SETTINGS},
    )


def _settings(settings: ColumnSettings, column: Column) -> ColumnSettings:
    present = set(column.labels().names) if settings.order else set()
    return msgspec.structs.replace(settings, order=tuple(label for label in settings.order if label in present))


def _contents(column: Column) -> Contents:
    """The rows left behind may be the ones that showed the column's type, decimal mark, date order or spelling."""
    cells = column.stored_cells()
    notation = column.contents.notation
    if column.kind == "text":
        codes, names = column.labels()
        cells = np.array([*names, ""], object)[codes].tolist()
    elif column.kind == "date" and column.contents.dates().convention is not None:
        dates = column.own_rows(column.contents.dates().values).tolist()
        cells = [cell if date is None else stored(date) for cell, date in zip(cells, dates, strict=True)]
    elif column.decimal:
        notation = replace(notation, decimal="," if column.decimal == "," else ".")
    contents = Contents(Cells(packed(cells)), notation)
    return contents if contents.kind() == column.kind else Contents(contents.cells, replace(notation, kind=column.kind))
