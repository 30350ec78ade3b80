"""Worksheets of xlsx, xls and ods files."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from engine.errors import InputError, suggestion
from engine.tables import limits
from engine.tables.cells import BLOCK_ROWS, stored
from engine.tables.grid import HEAD_ROWS, Grid, Progress, Row
from engine.tables.header import find_header
from engine.tables.notation import folded
from engine.tables.spans import ods_spans, xlsx_spans

_SPARSE = "Delete stray cells far below or beside the table, or save it as CSV."


def sheet_names(path: Path) -> tuple[str, ...]:
    with _opened(path, lambda share: None, scan=False) as book:
        return tuple(book.sheet_names)


def sheet_grid(path: Path, sheet: str | None, progress: Progress) -> Grid:
    """The named sheet, or else the first visible one that holds a table."""
    with _opened(path, progress, scan=True) as book:
        names = tuple(book.sheet_names)
        visible = [about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible]
        fullest = Grid([], iter([]), 0, sheets=names)
        for name in visible or names if sheet is None else [_named(sheet, names, path)]:
            grid = _grid(book.get_sheet_by_name(name, load_merged_cells=False), names, progress)
            if find_header(grid.head).heads_values:
                return grid
            fullest = max(grid, fullest, key=lambda candidate: (candidate.height, candidate is fullest))
        return fullest


def _named(sheet: str, names: tuple[str, ...], path: Path) -> str:
    for name in names:
        if folded(name) == folded(sheet):
            return name
    raise InputError(f'"{path.name}" has no sheet "{sheet}". {suggestion(sheet, names)}', field="sheet")


def _grid(sheet: CalamineSheet, names: tuple[str, ...], progress: Progress) -> Grid:
    if sheet.start is None or sheet.end is None:
        return Grid([], iter([]), 0, None, sheet.name, names)
    height = sheet.end[0] + 1
    limits.check(height * sheet.width, limits.SHEET_CELLS, f'The sheet "{sheet.name}" spans {{}} cells', _SPARSE)

    def chunks() -> Iterator[list[Row]]:
        rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
        done = 0
        while chunk := list[Row](map(_cells, islice(rows, BLOCK_ROWS))):
            progress(0.5 + 0.5 * done / height)
            done += len(chunk)
            yield chunk

    rest = chunks()
    first = next(rest, [])
    return Grid(first[:HEAD_ROWS], chain([first], rest), height, None, sheet.name, names)


def _cells(row: list[Any]) -> Row:
    return [value.value if isinstance(value, CellError) else stored(value) for value in row]


@contextmanager
def _opened(path: Path, progress: Progress, *, scan: bool) -> Iterator[CalamineWorkbook]:
    try:
        if zipfile.is_zipfile(path):
            _check_unpacked(path, progress, scan=scan)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            yield book
    except PasswordError:
        raise InputError(f'"{path.name}" has a password. Save a copy without one.', field="data") from None
    except BaseException as error:
        if not _is_damage(error):
            raise
        message = f'"{path.name}" is damaged or is not a workbook. Open it in a spreadsheet and save it again.'
        raise InputError(message, field="data") from error


def _is_damage(error: BaseException) -> bool:
    """As opposed to whatever `progress` raises to cancel."""
    if isinstance(error, OSError):
        return error.errno is not None
    panic = type(error).__name__ == "PanicException"  # from Rust; the class cannot be imported
    return panic or isinstance(
        error, CalamineError | zipfile.BadZipFile | zlib.error | EOFError | NotImplementedError | UnicodeError
    )


def _check_unpacked(path: Path, progress: Progress, *, scan: bool) -> None:
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        total = sum(part.file_size for part in parts)
        limits.check(total, limits.UNPACKED_BYTES, f'"{path.name}" unpacks to {{}} bytes', "Save the sheet as CSV.")
        if any(part.flag_bits & 1 for part in parts):
            raise PasswordError
        done = 0

        def pieces(part: zipfile.ZipInfo) -> Iterator[bytes]:
            nonlocal done
            with archive.open(part) as xml:
                while piece := xml.read(1_000_000):
                    done += len(piece)
                    progress(0.3 * done / total)
                    yield piece

        for part in parts:
            name = part.filename.lower()
            if name == "content.xml" or (scan and "worksheets/" in name and name.endswith(".xml")):
                for span in (ods_spans if name == "content.xml" else xlsx_spans)(pieces(part)):
                    limits.check(span, limits.SHEET_CELLS, f'A sheet of "{path.name}" spans {{}} cells', _SPARSE)
