"""How many cells a zipped sheet spans. The workbook library allocates them all, and aborts if it cannot."""

import re
from collections.abc import Iterable, Iterator

from engine.tables.sheet_marks import SheetMarks, column_number

# A cell with something in it: one that is only formatted closes itself.
_XLSX_CELL = re.compile(rb""" r=["']([A-Za-z]+)([0-9]{1,12})["'][^<>]*(?<!/)><(?!/)""")
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(\s[^<>]*|/?)>")
_ODS_REPEATS = re.compile(rb"""-repeated=["']([0-9]{1,18})""")


def xlsx_spans(pieces: Iterable[bytes], marks: SheetMarks) -> Iterator[tuple[int, int]]:
    """The last row and column in use so far, after each piece of a worksheet's XML. `marks` takes in its own."""
    rows = columns = 0
    for xml in _whole_tags(pieces, b"<row"):
        marks.scan(xml)
        cells = _XLSX_CELL.findall(xml)
        last = max({letters.upper() for letters, _ in cells}, key=lambda name: (len(name), name), default=b"")
        columns = max(columns, column_number(last))
        rows = max([rows, *map(int, {row for _, row in cells})])
        yield rows, columns


def ods_spans(pieces: Iterable[bytes], sheets: list[SheetMarks]) -> Iterator[int]:
    """The cells spanned so far by all sheets of an ods file together, since they are loaded together.

    The marks of each sheet are added to `sheets`.
    """
    earlier = rows = columns = row = column = 0
    for xml in _whole_tags(pieces, b"<"):
        for tag, attributes in _ODS_TAG.findall(xml):
            repeats = int(found[1]) if b"-repeated" in attributes and (found := _ODS_REPEATS.search(attributes)) else 1
            if tag == b"-cell":
                if sheets and b"-spanned" in attributes:
                    sheets[-1].note_ods_cell(attributes, row - 1, column)
                column += repeats
                if b"value" in attributes or b"formula" in attributes:
                    rows = row
                    columns = max(columns, column)
            elif tag == b"-row":
                if sheets and b"visibility" in attributes:
                    sheets[-1].note_ods_rows(attributes, row, repeats)
                row += repeats
                column = 0
            else:
                sheets.append(SheetMarks())
                earlier += rows * columns
                rows = columns = row = 0
        yield earlier + rows * columns


def _whole_tags(pieces: Iterable[bytes], opening: bytes) -> Iterator[bytes]:
    """The pieces, cut again so that each starts at an `opening`."""
    rest = b""
    for piece in pieces:
        xml = rest + piece
        cut = xml.rfind(opening, len(rest))
        xml, rest = (xml[:cut], xml[cut:]) if cut >= 0 else (xml, b"")
        yield xml
    yield rest
