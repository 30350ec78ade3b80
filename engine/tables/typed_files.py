"""Files that name and type their own columns: Parquet, SPSS, Stata and SQLite."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.tables import limits
from engine.tables.cells import BLOCK_ROWS, EXACT, stored
from engine.tables.decoding import codec_name
from engine.tables.grid import CellGrid, Progress, Row, named_sheet

_OLD_STATA = re.compile(rb"[\x6e-\x73][\x01\x02]\x01\x00")  # the release, the byte order and the type of file
_TABLES = "select name from sqlite_master where type in ('table', 'view') and name not glob 'sqlite_*' order by type"
_LEAST_CODE = 97  # as in 98 = "Do not know"


def typed_grid(
    path: Path, start: bytes, sheet: str | None, encoding: str | None, progress: Progress
) -> CellGrid | None:
    """None unless `start`, the first bytes of the file, are those of such a file."""
    if start.startswith(b"PAR1") and not start[4:5].isalnum() and start[4:5] not in b",;\t\r\n_ ":
        return _parquet(path, progress)
    if start.startswith((b"$FL2", b"$FL3")):
        return _statistical(path, "an SPSS", encoding, progress)
    if start.startswith(b"<stata_dta>") or _OLD_STATA.match(start):
        return _statistical(path, "a Stata", encoding, progress)
    if start.startswith(b"SQLite format 3\0"):
        return _sqlite(path, sheet, progress)
    return None


def _cell(value: object) -> str:
    if isinstance(value, Decimal):
        return f"{EXACT}{value:f}"
    if isinstance(value, bytes):
        return value[:32].hex()
    return str(value) if isinstance(value, list | tuple | dict) else stored(value)


def _grid(
    path: Path, names: Sequence[str], batches: Iterable[Sequence[Sequence[object]]], height: int, progress: Progress
) -> CellGrid:
    """Each of `batches` holds some rows of every column. `height` is 0 if it is not known."""
    limits.check(len(names), limits.COLUMNS, f'"{path.name}" has {{}} columns')

    def chunks() -> Iterator[list[Row]]:
        done = 0
        for columns in batches:
            rows = list[Row](zip(*(map(_cell, column) for column in columns), strict=True))
            done += len(rows)
            limits.check(done * len(names), limits.CELLS, f'"{path.name}" has at least {{}} cells')
            progress(done / (height or done + 500_000))
            yield rows

    return CellGrid([], chunks(), height, names=tuple(names))


@contextmanager
def _explaining(path: Path, kind: str) -> Iterator[None]:
    """Only around calls to a library, since these raise plain exceptions, and Rust's panics are not even those."""
    try:
        yield
    except (InputError, KeyboardInterrupt, GeneratorExit, MemoryError):
        raise
    except BaseException as error:
        message = f'"{path.name}" cannot be read as {kind} file ({str(error)[:200]}). Export it again, or as CSV.'
        raise InputError(message, field="data") from error


def _parquet(path: Path, progress: Progress) -> CellGrid:
    from arro3.core import DataType
    from arro3.io import read_parquet

    def values(array: Any) -> list[object]:
        if DataType.is_dictionary(array.type):
            array = array.cast(array.type.value_type)
        if DataType.is_float32(array.type):  # 0.1 would show as 0.10000000149
            return [value and float(str(np.float32(value))) for value in array.to_pylist()]
        return array.to_pylist()

    def batches() -> Iterator[list[list[object]]]:
        with _explaining(path, "a Parquet"):
            for batch in reader:
                yield list(map(values, batch.columns))

    with _explaining(path, "a Parquet"):
        reader = read_parquet(str(path))
    return _grid(path, reader.schema.names, batches(), 0, progress)


def _statistical(path: Path, kind: str, encoding: str | None, progress: Progress) -> CellGrid:
    """The library gives None for the codes that the file declares as missing."""
    import pyreadstat

    read: Callable[..., Any] = pyreadstat.read_sav if kind == "an SPSS" else pyreadstat.read_dta
    options = {"output_format": "dict", "encoding": encoding and codec_name(encoding)}
    with _explaining(path, kind):
        _, about = read(path, metadataonly=True, **options)
        width = max(about.number_columns, 1)
        limits.check((about.number_rows or 0) * width, limits.SHEET_CELLS, f'"{path.name}" has {{}} cells')
        data, about = read(path, row_limit=limits.SHEET_CELLS // width + 1, **options)
    columns = [_labelled(values, about.variable_value_labels.get(name, {})) for name, values in data.items()]
    height = max(map(len, columns), default=0)
    limits.check(height * width, limits.SHEET_CELLS, f'"{path.name}" has at least {{}} cells')
    batches = ([column[start : start + BLOCK_ROWS] for column in columns] for start in range(0, height, BLOCK_ROWS))
    return _grid(path, list(data), batches, height, progress)


def _labelled(values: list[Any], labels: Mapping[Any, str]) -> list[Any]:
    """A scale with only its ends labelled stays numbers. A labelled code far outside it must not pass for one."""
    if not labels:
        return values
    plain = [value for value in set(values).difference(labels) if isinstance(value, int | float) and value == value]
    if plain:
        low, high = min(plain), max(plain)
        codes = (code for code in labels if isinstance(code, int | float))
        labels = {code: labels[code] for code in codes if code < 0 <= low or code >= _LEAST_CODE > high + 10}
    return [labels.get(value, value) for value in values]


def _sqlite(path: Path, sheet: str | None, progress: Progress) -> CellGrid:
    """The named table or view, or else the first table with rows."""
    import sqlite3

    def connect() -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True))

    def everything(name: str) -> str:
        return 'select * from "{}"'.format(name.replace('"', '""'))

    def batches(name: str) -> Iterator[list[tuple[object, ...]]]:
        with _explaining(path, "an SQLite"), connect() as database:
            cursor = database.execute(everything(name))
            while rows := cursor.fetchmany(BLOCK_ROWS):
                yield list(zip(*rows, strict=True))

    with _explaining(path, "an SQLite"), connect() as database:
        tables = tuple(name for (name,) in database.execute(_TABLES))
        if not tables:
            raise InputError(f'"{path.name}" has no tables. Check that the data were saved in it.', field="data")
        filled = (name for name in tables if database.execute(everything(name)).fetchone())
        name = next(chain(filled, tables)) if sheet is None else named_sheet(sheet, tables, path.name, "table")
        names = [column[0] for column in database.execute(f"{everything(name)} limit 0").description]
    return _grid(path, names, batches(name), 0, progress)._replace(sheet=name, sheets=tables)
