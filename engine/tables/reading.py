"""The one reader of data files and pasted text, for the window and the commands alike."""

from collections.abc import Container
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar

import msgspec

from engine.errors import InputError, blaming
from engine.tables import limits
from engine.tables.cells import Cells, stored, written
from engine.tables.column import Column
from engine.tables.contents import Contents
from engine.tables.delimited import decoded, text_grid
from engine.tables.extraction import extract
from engine.tables.grid import Grid, Progress
from engine.tables.lists import Wanted, entries
from engine.tables.notation import Kind, Mark, Notation
from engine.tables.table import Source, Table
from engine.tables.typed import read_whole

T = TypeVar("T")
Codes = tuple[str | int | float, ...]
SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")  # for file dialogs; content decides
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


class UnreadableError(InputError):
    """The rows hold no sound table. `preview` has them, so that another sheet or header can be tried."""

    def __init__(self, cause: InputError, preview: Preview) -> None:
        super().__init__(cause.message, field=cause.field)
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
    preview = _preview(
        text_grid(text, reading.separator, label, progress or (lambda share: None)), reading, label, None
    )
    return preview._replace(table=replace(preview.table, name=name))


def reloaded(table: Table, progress: Progress | None = None) -> Table:
    """The table as its file now has it, under the same id and name. Edits by hand are lost."""
    if table.source is None or table.source.path is None:
        raise InputError("This table was typed or pasted, so it has no file to reload.")
    reading = table.source.reading
    fresh = read_table(table.source.path, msgspec.structs.replace(reading, types={}, missing=()), progress)

    def in_file(by_name: dict[str, T]) -> dict[str, T]:
        """A column that was added by hand is gone."""
        return {name: value for name, value in by_name.items() if fresh.has(name) or not table.edited}

    missing = in_file(reading.missing) if isinstance(reading.missing, dict) else reading.missing
    reading = msgspec.structs.replace(reading, types=in_file(reading.types), missing=missing)
    return replace(with_reading(fresh, reading), id=table.id, name=table.name)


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
    notations = [replace(old.notation, decimal=reading.decimal, day_first=reading.day_first) for old in table.contents]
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


def _preview(grid: Grid, reading: Reading, name: str, path: Path | None) -> Preview:
    top_rows = [[written(cell) for cell in row] for row in grid.head]
    found = Preview(Table(), top_rows, reading.header_row or -1, grid.separator, grid.sheet, grid.sheets)
    try:
        table, header_row, aside = extract(grid, name, reading.header_row, all_rows=reading.all_rows)
    except InputError as error:
        raise UnreadableError(error, found) from error
    table = with_reading(replace(table, source=Source(path, AS_FOUND, aside)), reading)
    return found._replace(table=table, header_row=header_row)


def _file_grid(path: Path, reading: Reading, progress: Progress) -> Grid:
    if _start(path).startswith(_WORKBOOK_STARTS):
        from engine.tables.workbook import sheet_grid

        return sheet_grid(path, reading.sheet, progress)
    return text_grid(decoded(_start(path, limits.FILE_BYTES), path.name), reading.separator, path.name, progress)


def _start(path: Path, length: int = 4) -> bytes:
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
