"""Keeping text that leaves for a spreadsheet from running there as a formula."""

import re

from engine.tables.numerals import is_number

_FORMULA = re.compile(r"'*[-+=@]")


def defused(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) and (cell[0] == "'" or not is_number(cell)) else cell


def revived(cell: str) -> str:
    """The inverse of `defused`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
