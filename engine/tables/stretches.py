"""Cuts a long xlsx sheet into workbooks of a stretch of rows each.

The workbook library loads a whole sheet at once, at about 90 bytes a cell, and cannot be cancelled meanwhile.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

STRETCH_BYTES = 4_000_000  # of XML
_SHEETS, _LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_ROWS_BEGIN = re.compile(rb"<(\w+:|)sheetData\s*>")


def sheet_parts(path: Path) -> dict[str, str]:
    """The member of the zip that holds each sheet, by the sheet's name."""
    with zipfile.ZipFile(path) as archive:
        if not {_SHEETS, _LINKS} <= set(archive.namelist()):
            return {}
        sheets, links = (ElementTree.fromstring(archive.read(name)) for name in (_SHEETS, _LINKS))
    parts = {link.get("Id"): str(PurePosixPath("/xl", link.get("Target", "")))[1:] for link in links}
    return {
        sheet.get("name", ""): parts.get(value, "")
        for sheet in sheets.iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }


def stretches(path: Path, part: str) -> Iterator[io.BytesIO]:
    """Each cell keeps its place in the sheet."""
    with zipfile.ZipFile(path) as archive, archive.open(part) as xml:
        shared = {name: archive.read(name) for name in archive.namelist() if name.count("/") < 2 or name == _LINKS}
        size = max(STRETCH_BYTES, sum(map(len, shared.values())))  # so that rereading those at most doubles the work
        rows, opening, prefix = b"", b"", b""
        while more := xml.read(size):
            if not opening and (begin := _ROWS_BEGIN.search(rows)):
                opening, prefix, rows = rows[: begin.end()], begin[1], rows[begin.end() :]
            whole, row_end, rest = rows.rpartition(b"</%brow>" % prefix)
            if opening and row_end:
                closing = b"</%bsheetData></%bworksheet>" % (prefix, prefix)
                yield _zipped(shared | {part: b"".join((opening, whole, row_end, closing))})
                rows = rest
            rows += more
        yield _zipped(shared | {part: opening + rows})


def repacked(path: Path) -> io.BytesIO:
    """The same members in a new zip. Spreadsheets overlook small flaws in one that the workbook library refuses."""
    with zipfile.ZipFile(path) as archive:
        return _zipped({name: archive.read(name) for name in archive.namelist()})


def _zipped(parts: dict[str, bytes]) -> io.BytesIO:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    file.seek(0)
    return file
