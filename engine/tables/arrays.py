"""A table as JSON and plain arrays, for project files. Nothing is lost, and its key stays the same."""

from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from engine.errors import InputError
from engine.tables import limits
from engine.tables.cells import BETWEEN, Block, Cells
from engine.tables.contents import Contents
from engine.tables.notation import Notation
from engine.tables.reading import Reading
from engine.tables.table import Aside, Source, Table


class StoredTable(NamedTuple):
    about: dict[str, Any]  # JSON
    arrays: dict[str, np.ndarray]  # one-dimensional, of whole numbers


class _Source(msgspec.Struct, omit_defaults=True):
    reading: Reading
    path: str | None = None
    aside: tuple[Aside, ...] = ()
    encoding: str = ""
    hidden_rows: int = 0


class _About(msgspec.Struct, omit_defaults=True):
    id: str
    name: str
    columns: tuple[tuple[str, Notation], ...]
    source: _Source | None = None
    edited: bool = False
    first_row_number: int | None = None
    notes: tuple[str, ...] = ()


def to_arrays(table: Table) -> StoredTable:
    """`text0` holds the first column in UTF-8, with a zero byte between cells; `ends0` says where its blocks end."""
    arrays: dict[str, np.ndarray] = {}
    for place, contents in enumerate(table.contents):
        blocks = [block.text.encode("utf-8", "replace") for block in contents.cells.blocks]
        arrays[f"text{place}"] = np.frombuffer(b"".join(blocks), np.uint8)
        arrays[f"ends{place}"] = np.cumsum([len(block) for block in blocks], dtype=np.int64)
    if table.order is not None:
        arrays["order"] = table.order
    if isinstance(table.row_numbers, np.ndarray):
        arrays["row_numbers"] = table.row_numbers
    about = _About(
        table.id,
        table.name,
        tuple(zip(table.names, (contents.notation for contents in table.contents), strict=True)),
        _stored_source(table.source) if table.source else None,
        table.edited,
        int(table.row_numbers.start) if isinstance(table.row_numbers, range) else None,
        table.notes,
    )
    return StoredTable(msgspec.json.decode(msgspec.json.encode(about)), arrays)


def _stored_source(source: Source) -> _Source:
    path = str(source.path) if source.path else None
    return _Source(source.reading, path, source.aside, source.encoding, source.hidden_rows)


def _source(saved: _Source) -> Source:
    path = Path(saved.path) if saved.path else None
    return Source(path, saved.reading, saved.aside, saved.encoding, saved.hidden_rows)


def from_arrays(about: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Table:
    try:
        return _table(msgspec.convert(about, _About), arrays)
    except (msgspec.ValidationError, KeyError, ValueError) as error:
        raise InputError("A table in this file is damaged. Open an earlier copy, or import the data again.") from error


def _table(about: _About, arrays: Mapping[str, np.ndarray]) -> Table:
    limits.check(len(about.columns), limits.COLUMNS, "A table in this file has {} columns")
    contents = tuple(
        Contents(_cells(_whole(arrays[f"text{place}"]), _whole(arrays[f"ends{place}"])), notation)
        for place, (_, notation) in enumerate(about.columns)
    )
    (stored_rows,) = {len(column.cells) for column in contents} or {0}
    limits.check(stored_rows * len(contents), limits.CELLS, "A table in this file has {} cells")
    order = _whole(arrays["order"]) if "order" in arrays else None
    rows = stored_rows if order is None else len(order)
    first = about.first_row_number
    counted = None if first is None else range(first, first + rows)
    row_numbers = _whole(arrays["row_numbers"]) if "row_numbers" in arrays else counted
    if order is not None and ((order < 0) | (order >= stored_rows)).any():
        raise ValueError("the order names rows that are not there")
    if row_numbers is not None and len(row_numbers) != rows:
        raise ValueError("the row numbers do not match the rows")
    names = tuple(name for name, _ in about.columns)
    source = _source(about.source) if about.source else None
    return Table(names, contents, about.name, about.id, source, about.edited, order, row_numbers, about.notes)


def _whole(array: np.ndarray) -> np.ndarray:
    if array.ndim != 1 or array.dtype.kind not in "iu":
        raise ValueError("not a list of whole numbers")
    return array


def _cells(text: np.ndarray, ends: np.ndarray) -> Cells:
    bounds = [0, *ends.tolist()]
    if bounds != sorted(bounds) or bounds[-1] != text.nbytes:
        raise ValueError("the blocks do not cover the text")
    blocks = (text[start:end].tobytes().decode() for start, end in pairwise(bounds))
    return Cells(Block.joined(block, block.count(BETWEEN) + 1) for block in blocks)
