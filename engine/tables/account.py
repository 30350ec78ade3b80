"""Sentences on which rows of a table an analysis took, and which rows of its file were not data."""

from engine.tables.conditions import TESTS, Condition
from engine.tables.selection import ALL_ROWS, Selection, Tally, kept_rows
from engine.tables.table import Reason, Table
from engine.wording.nouns import ROW, capitalised, listed

_READ_AS: dict[Reason, tuple[str, str]] = {
    "title": ("a title", "titles"),
    "units": ("units", "units"),
    "total": ("a total", "totals"),
    "note": ("a note", "notes"),
    "repeated header": ("a repeated header", "repeated headers"),
}


def selection_in_words(table: Table, selection: Selection) -> str:
    """Such as `From the 12 of 40 rows where "shop" is North, counted by week.` Empty if all are taken as they are."""
    if selection == ALL_ROWS:
        return ""
    rows = ROW.counted(table.rows)
    if selection.where:
        where = " and ".join(map(_condition_in_words, selection.where))
        rows = f"the {len(kept_rows(table, selection)):,} of {rows} where {where}"
    return f"From {rows}, {_tally_in_words(selection.tally)}." if selection.tally else f"From {rows}."


def _condition_in_words(condition: Condition) -> str:
    values = " or ".join(map(str, condition.values())) if condition.takes_value else ""
    return f'"{condition.column}" {TESTS[condition.test]} {values}'.strip()


def _tally_in_words(tally: Tally) -> str:
    by = [*([tally.period] if tally.date else []), *([f'"{tally.group}"'] if tally.group else [])]
    return f"{'summed' if tally.sums else 'counted'} by {listed(by)}"


def aside_in_words(table: Table, *, titles: bool = True) -> str:
    """Such as `Read row 2 as units and row 14 as a total, and not as data.`"""
    parts = []
    for reason, (one, many) in _READ_AS.items():
        numbers = [str(row.row_number) for row in (table.source.aside if table.source else ()) if row.reason == reason]
        if numbers and (titles or reason != "title"):
            parts.append(f"row {numbers[0]} as {one}" if len(numbers) == 1 else f"rows {listed(numbers, 5)} as {many}")
    return capitalised(f"read {listed(parts)}, and not as data.") if parts else ""
