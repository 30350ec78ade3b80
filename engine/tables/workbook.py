"""Worksheets of xlsx, xls and ods files."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetVisibleEnum,
)

from engine.errors import InputError
from engine.tables import limits, stretches
from engine.tables.cells import BLOCK_ROWS, stored
from engine.tables.grid import HEAD_ROWS, CellGrid, Progress, Row, named_sheet
from engine.tables.header import find_header
from engine.tables.sheet_marks import SheetMarks
from engine.tables.spans import ods_spans, xlsx_spans

_Rows = Iterator[list[Any]]
_Marked = dict[str | int, SheetMarks]  # by the part of an xlsx sheet, or the place of an ods one
_SPARSE = "Delete stray cells far below or beside the table, or save it as CSV."


def sheet_grid(path: Path, sheet: str | None, progress: Progress) -> CellGrid:
    """The named sheet, or else the first visible one that holds a table."""
    with _explaining(path):
        long, marked = _scanned(path, progress)
        parts = stretches.sheet_parts(path) if marked else {}
    with _opened(path) as book:
        names = tuple(book.sheet_names)
        visible = [about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible]
        fullest = CellGrid([], iter([]), 0, sheets=names)
        for name in visible or names if sheet is None else [named_sheet(sheet, names, path.name)]:
            part = parts.get(name, "")
            marks = marked.get(part or names.index(name)) or SheetMarks()
            if part in long:
                height, width = long[part]
                rows = _stretched_rows(path, name, part, width)
            else:
                is_xls = not zipfile.is_zipfile(path)
                loaded = book.get_sheet_by_name(name, load_merged_cells=is_xls)
                marks = SheetMarks(_merged(loaded)) if is_xls else marks
                rows, height, width = _whole_rows(loaded)
            limits.check(height * width, limits.SHEET_CELLS, f'The sheet "{name}" spans {{}} cells', _SPARSE)
            grid = _grid(rows, height, marks, progress)._replace(sheet=name, sheets=names)
            if find_header(grid.head).heads_values:
                return grid
            fullest = max(grid, fullest, key=lambda candidate: (candidate.height, candidate is fullest))
        return fullest


def _merged(sheet: CalamineSheet) -> list[tuple[int, int, int]]:
    """For an xls file, which has no XML to scan."""
    return [(left, top, bottom) for (top, left), (bottom, right) in sheet.merged_cell_ranges or () if left == right]


def _whole_rows(sheet: CalamineSheet) -> tuple[_Rows, int, int]:
    """With their number and width."""
    if sheet.start is None or sheet.end is None:
        return iter([]), 0, 0
    before = [""] * sheet.start[1]
    return ([*before, *row] for row in sheet.iter_rows(preserve_errors=True)), sheet.end[0] + 1, sheet.width


def _stretched_rows(path: Path, name: str, part: str, width: int) -> _Rows:
    done = 0
    with _explaining(path):
        for file in stretches.stretches(path, part):
            with file, CalamineWorkbook.from_filelike(file) as book:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.start is None or sheet.end is None:
                continue
            if sheet.start[0] < done:
                raise CalamineError("The rows are out of order.")
            before, after = [""] * sheet.start[1], [""] * (width - sheet.end[1] - 1)
            yield from repeat([""] * width, sheet.start[0] - done)
            yield from ([*before, *row, *after] for row in sheet.to_python(skip_empty_area=True, preserve_errors=True))
            done = sheet.end[0] + 1


def _grid(rows: _Rows, height: int, marks: SheetMarks, progress: Progress) -> CellGrid:
    height = max(height, 1 + max(marks.unsaved, default=-1))
    cells = marks.applied(map(_cells, rows), height)

    def chunks() -> Iterator[list[Row]]:
        done = 0
        while chunk := list[Row](islice(cells, BLOCK_ROWS)):
            progress(0.3 + 0.7 * min(done / height, 1))
            done += len(chunk)
            yield chunk

    rest = chunks()
    first = next(rest, [])
    return CellGrid(first[:HEAD_ROWS], chain([first], rest), height, hidden=[row + 1 for row in marks.hidden])


def _cells(row: list[Any]) -> list[str]:
    return [value.value if isinstance(value, CellError) else stored(value) for value in row]


@contextmanager
def _opened(path: Path) -> Iterator[CalamineWorkbook]:
    with _explaining(path), path.open("rb") as file:
        try:
            book = CalamineWorkbook.from_filelike(file)
        except CalamineError:
            if not zipfile.is_zipfile(path):
                raise
            book = CalamineWorkbook.from_filelike(stretches.repacked(path))
        with book:
            yield book


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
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
        error,
        CalamineError | zipfile.BadZipFile | zlib.error | EOFError | NotImplementedError | UnicodeError | ParseError,
    )


def _scanned(path: Path, progress: Progress) -> tuple[dict[str, tuple[int, int]], _Marked]:
    """Checks a zipped workbook against the limits.

    Gives the rows and columns of each long xlsx sheet, by its part, and the marks of every sheet.
    """
    long: dict[str, tuple[int, int]] = {}
    marked: _Marked = {}
    if not zipfile.is_zipfile(path):
        return long, marked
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

        too_wide = f'A sheet of "{path.name}" spans {{}} cells'
        for part in parts:
            name = part.filename.lower()
            if name == "content.xml":
                sheets: list[SheetMarks] = []
                for span in ods_spans(pieces(part), sheets):
                    limits.check(span, limits.SHEET_CELLS, too_wide, _SPARSE)
                marked |= dict(enumerate(sheets))
            elif "worksheets/" in name and name.endswith(".xml"):
                marks = marked[part.filename] = SheetMarks()
                for rows, columns in xlsx_spans(pieces(part), marks):
                    limits.check(rows * columns, limits.SHEET_CELLS, too_wide, _SPARSE)
                    if rows and part.file_size > stretches.STRETCH_BYTES:  # no rows, if cells do not give their places
                        long[part.filename] = rows, columns
    return long, marked
