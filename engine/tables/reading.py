"""The one reader of data files and pasted text, for the window and the commands alike."""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar

import msgspec
import numpy as np

from engine.errors import InputError, blaming
from engine.tables import limits
from engine.tables.cells import Cells, stored, written
from engine.tables.column import Column
from engine.tables.contents import Contents
from engine.tables.delimited import decoded, text_grid
from engine.tables.extraction import extract, row_checksums
from engine.tables.grid import CellGrid, Progress
from engine.tables.header import COLUMNS_JUDGED
from engine.tables.lists import Wanted, entries
from engine.tables.notation import Kind, Mark, Notation
from engine.tables.table import Source, Table
from engine.tables.typed import read_whole
from engine.tables.typed_files import typed_grid

T = TypeVar("T")
Codes = tuple[str | int | float, ...]
_RowNumber = Annotated[int, msgspec.Meta(ge=1, le=2**31)]  # in the file
# For file dialogs and drops. The content decides how a file is read.
SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".ods"),
    *(".parquet", ".sav", ".zsav", ".dta", ".sqlite", ".sqlite3", ".db"),
)
UNKNOWN = "?"  # a separator or an encoding that is still to be chosen
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Reading(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The recipe keys beside `data`. Each one left out is decided from the file."""

    sheet: str | None = None
    decimal: Mark | None = None
    day_first: bool | None = None
    header_row: Annotated[int, msgspec.Meta(ge=0)] | None = None  # from 1; 0 = the file has no header
    separator: str | None = None  # "" = one column
    missing: Codes | dict[str, Codes] = ()  # for every column, or by column
    types: dict[str, Kind] = {}
    all_rows: bool = False  # take every row below the header as data, even one that looks like a total or a note
    encoding: str | None = None
    year_first: bool | None = None  # in a date such as 26/01/27
    leave_out: Annotated[tuple[_RowNumber, ...], msgspec.Meta(max_length=limits.LEFT_OUT)] = ()
    visible_only: bool = False  # leave out the rows that a worksheet hides

    def __hash__(self) -> int:
        return hash((self.sheet, self.decimal, self.day_first, self.header_row, self.separator))


AS_FOUND = Reading()


class Preview(NamedTuple):
    """A table, and how it was found in its file. The rows left out are in `table.source.aside`."""

    table: Table
    top_rows: list[list[str]]  # as they stand in the file, from row 1
    header_row: int  # from 1; 0 if there is none, and -1 if that is not known
    separator: str | None  # None for a worksheet
    sheet: str
    sheets: tuple[str, ...]
    encoding: str = ""  # that a text file was read in


class UnreadableError(InputError):
    """The rows hold no sound table. `preview` has them, so that another sheet, header or encoding can be tried."""

    def __init__(self, cause: InputError, preview: Preview) -> None:
        super().__init__(cause.message, field=cause.field, line=cause.line)
        self.preview = preview


def read_table(path: Path | str, reading: Reading = AS_FOUND, progress: Progress | None = None) -> Table:
    """`progress` is told the share done, and may raise to cancel."""
    return preview_file(path, reading, progress).table


def read_text(text: str, reading: Reading = AS_FOUND, name: str = "") -> Table:
    """A table pasted from a spreadsheet."""
    return preview_text(text, reading, name).table


def read_list(text: str, kind: Wanted = None, reading: Reading = AS_FOUND) -> Column:
    """A typed or pasted list with no header. `kind` is what it should hold, where "whole" means counts."""
    found: list[object] = list(entries(text, kind))
    if kind == "whole":
        found = [_whole_if_possible(str(entry)) for entry in found]
    return Column("", Contents(Cells.of(found), Notation(reading.decimal, reading.day_first)))


def _whole_if_possible(entry: str) -> int | str:
    try:
        return read_whole(entry)
    except InputError:
        return entry


def preview_file(path: Path | str, reading: Reading = AS_FOUND, progress: Progress | None = None) -> Preview:
    path, progress = Path(path).absolute(), progress or (lambda share: None)
    preview = _preview(_file_grid(path, reading, progress), reading, path.name, path)
    progress(1.0)
    return preview


def preview_text(text: str, reading: Reading = AS_FOUND, name: str = "", progress: Progress | None = None) -> Preview:
    label = name or "Pasted data"
    with _offering_choices(""):
        grid = text_grid(text, reading.separator, label, progress or (lambda share: None))
    preview = _preview(grid, reading, label, None)
    return preview._replace(table=replace(preview.table, name=name))


def reloaded(table: Table, progress: Progress | None = None) -> Table:
    """The table as its file now has it, under the same id and name. Edits by hand are lost."""
    if table.source is None or table.source.path is None:
        raise InputError("This table was typed or pasted, so it has no file to reload.")
    path, reading = table.source.path, table.source.reading

    def read(leave_out: tuple[int, ...]) -> Table:
        return read_table(path, msgspec.structs.replace(reading, types={}, missing=(), leave_out=leave_out), progress)

    fresh = read(reading.leave_out)
    if _left_out(table) != _left_out(fresh):
        moved = _numbers_now(_left_out(table), read(()))
        reading = msgspec.structs.replace(reading, leave_out=moved)
        fresh = read(moved)

    def in_file(by_name: dict[str, T]) -> dict[str, T]:
        """A column that was added by hand is gone."""
        return {name: value for name, value in by_name.items() if fresh.has(name) or not table.edited}

    missing = in_file(reading.missing) if isinstance(reading.missing, dict) else reading.missing
    reading = msgspec.structs.replace(reading, types=in_file(reading.types), missing=missing)
    return replace(with_reading(fresh, reading), id=table.id, name=table.name)


def _left_out(table: Table) -> dict[int, int]:
    """The checksum of each such row, by its number."""
    aside = table.source.aside if table.source else ()
    return {row.row_number: row.checksum for row in aside if row.reason == "left out"}


def _numbers_now(left_out: dict[int, int], table: Table) -> tuple[int, ...]:
    """Where those rows are in a file that has changed: the nearest with the same cells, if there is one."""
    numbers: dict[int, list[int]] = {checksum: [] for checksum in left_out.values()}
    for row, checksum in enumerate(row_checksums(table)):
        if checksum in numbers:
            numbers[checksum].append(table.row_number(row))
    found = []
    for number, checksum in left_out.items():
        if alike := numbers[checksum]:
            found.append(alike.pop(int(np.abs(np.array(alike) - number).argmin())))
    return tuple(sorted(found))


def reading_of(table: Table) -> Reading:
    """How the table is read, with its columns under the names that they have now."""
    reading = table.source.reading if table.source else AS_FOUND
    notations = {name: contents.notation for name, contents in zip(table.names, table.contents, strict=True)}
    codes: dict[str, Codes] = {name: notation.missing for name, notation in notations.items() if notation.missing}
    return msgspec.structs.replace(
        reading,
        types={name: notation.kind for name, notation in notations.items() if notation.kind},
        missing=codes if isinstance(reading.missing, dict) else reading.missing,
    )


def with_reading(table: Table, reading: Reading) -> Table:
    """The same cells under another decimal mark, date order, missing codes or types. The file is not opened."""
    before = table.source.reading if table.source else AS_FOUND
    notations = [
        replace(old.notation, decimal=reading.decimal, day_first=reading.day_first, year_first=reading.year_first)
        for old in table.contents
    ]
    if reading.types != before.types:
        kinds = _by_place(table, reading.types, before.types, "types")
        notations = [replace(old, kind=kinds.get(place)) for place, old in enumerate(notations)]
    if reading.missing != before.missing:
        codes = _by_place(table, reading.missing, before.missing, "missing")
        shared = () if isinstance(reading.missing, dict) else reading.missing
        notations = [
            replace(old, missing=tuple(written(stored(code)) for code in codes.get(place, shared)))
            for place, old in enumerate(notations)
        ]
    contents = tuple(
        old if notation == old.notation else Contents(old.cells, notation)
        for old, notation in zip(table.contents, notations, strict=True)
    )
    source = table.source._replace(reading=reading) if table.source else Source(None, reading)
    return replace(table, contents=contents, source=source)


def _by_place(table: Table, by_name: dict[str, T] | Codes, before: Container[object], key: str) -> dict[int, T]:
    """A name that was there `before` may be of a column since renamed or deleted. Any other must exist."""
    if not isinstance(by_name, dict):
        return {}
    with blaming(key):
        return {table.index(name): value for name, value in by_name.items() if table.has(name) or name not in before}


def _preview(grid: CellGrid, reading: Reading, name: str, path: Path | None) -> Preview:
    top_rows = [[written(cell) for cell in row[:COLUMNS_JUDGED]] for row in grid.head]
    found = Preview(Table(), top_rows, reading.header_row or -1, grid.separator, grid.sheet, grid.sheets, grid.encoding)
    try:
        table, header_row, aside, hidden_rows = extract(grid, name, reading)
    except InputError as error:
        raise UnreadableError(error, found) from error
    encoding = "" if grid.encoding.startswith("utf") else grid.encoding
    table = with_reading(replace(table, source=Source(path, AS_FOUND, aside, encoding, hidden_rows)), reading)
    return found._replace(table=table, header_row=header_row)


@contextmanager
def _offering_choices(encoding: str) -> Iterator[None]:
    """A text that is refused before it has rows may yet be read with another separator or encoding."""
    try:
        yield
    except InputError as error:
        raise UnreadableError(error, Preview(Table(), [], -1, UNKNOWN, "", (), encoding)) from error


def _file_grid(path: Path, reading: Reading, progress: Progress) -> CellGrid:
    start = _start(path)
    if start.startswith(_WORKBOOK_STARTS):
        from engine.tables.workbook import sheet_grid

        return sheet_grid(path, reading.sheet, progress)
    if grid := typed_grid(path, start, reading.sheet, reading.encoding, progress):
        return grid
    with _offering_choices(reading.encoding or UNKNOWN):
        text, encoding, _ = decoded(_start(path, limits.FILE_BYTES), path.name, reading.encoding)
    with _offering_choices(encoding):
        return text_grid(text, reading.separator, path.name, progress)._replace(encoding=encoding)


def _start(path: Path, length: int = 16) -> bytes:
    """Up to `length` bytes of a file that is within the limit."""
    try:
        if not path.is_file():
            raise InputError(f'There is no file "{path}". Check its name and folder.', field="data")
        size = path.stat().st_size
        limits.check(size, limits.FILE_BYTES, f'"{path.name}" has {{}} bytes')
        with path.open("rb") as file:
            return file.read(min(length, size))
    except OSError as error:
        message = f'"{path}" cannot be read: {error.strerror}. Close it in other programs, or open a copy.'
        raise InputError(message, field="data") from error
