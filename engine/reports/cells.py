"""A table of results as the clipboard carries it to a spreadsheet."""

import csv
import html
import io
import re
from collections.abc import Sequence
from typing import NamedTuple

from engine.tables.formulas import defused
from engine.wording.numbers import MINUS
from engine.wording.printable import one_line

_NUMBER = re.compile(rf"[+{MINUS}]?\d{{1,3}}(,\d{{3}})*(\.\d+)?(e{MINUS}?\d+)?%?")


class Clipping(NamedTuple):
    """The same content as rich text and as plain text."""

    html: str
    text: str
    fontless: str = ""  # the characters that show as boxes in its picture
    rtf: bytes = b""  # the same again, with its picture embedded


def _cell(text: str, decimal: str) -> str:
    """A spreadsheet takes a number with a true minus sign for text, and may take grouped digits for a fraction."""
    if _NUMBER.fullmatch(text):
        return text.lstrip("+").replace(MINUS, "-").replace(",", "").replace(".", decimal)
    return defused(one_line(text))


def cells_clipping(rows: Sequence[Sequence[str]], decimal: str = ".") -> Clipping:
    """`decimal` is the mark that the user's spreadsheet expects."""
    cells = [[_cell(text, decimal) for text in row] for row in rows]
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(cells)
    table = "".join(f"<tr>{''.join(f'<td>{html.escape(cell)}</td>' for cell in row)}</tr>" for row in cells)
    return Clipping(f'<meta charset="utf-8"><table>{table}</table>', text.getvalue())
