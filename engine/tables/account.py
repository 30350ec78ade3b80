"""Sentences on which rows of a table an analysis took, and which rows of its file were not data."""

import re
from collections.abc import Iterable

from engine.tables.conditions import TESTS, Condition
from engine.tables.dates import is_date, moments
from engine.tables.decoding import CHOOSE_ENCODING, ENCODINGS
from engine.tables.notation import folded
from engine.tables.selection import ALL_ROWS, Selection, Tally, kept_rows
from engine.tables.table import Reason, Table
from engine.wording.dates import date_words
from engine.wording.names import mentioned
from engine.wording.nouns import ROW, capitalised, listed

_READ_AS: dict[Reason, tuple[str, str]] = {
    "title": ("a title", "titles"),
    "units": ("units", "units"),
    "heading": ("part of the header", "part of the header"),
    "total": ("a total", "totals"),
    "note": ("a note", "notes"),
    "repeated header": ("a repeated header", "repeated headers"),
}
_OF_DATES = {
    "is": "is",
    "is_not": "is not",
    "above": "is after",
    "at_least": "is on or after",
    "below": "is before",
    "at_most": "is on or before",
}
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def selection_in_words(table: Table, selection: Selection) -> str:
    """Such as `From the 12 of 40 rows where shop is North, counted by week.` Empty if all are taken as they are."""
    if selection == ALL_ROWS:
        return ""
    rows = ROW.counted(table.rows)
    if selection.where:
        where = " and ".join(map(_condition_in_words, selection.where))
        rows = f"the {len(kept_rows(table, selection)):,} of {rows} where {where}"
    return f"From {rows}, {_tally_in_words(selection.tally)}." if selection.tally else f"From {rows}."


def _condition_in_words(condition: Condition) -> str:
    values = list(map(str, condition.values())) if condition.takes_value else []
    test = TESTS[condition.test]
    if values and condition.test in _OF_DATES and all(map(_is_a_day, values)):
        values = [date_words(moments(value)[0] or 0) for value in values]
        test = _OF_DATES[condition.test]
    return f"{mentioned(condition.column)} {test} {' or '.join(values)}".strip()


def _is_a_day(value: str) -> bool:
    return bool(_ISO_DAY.fullmatch(value)) and is_date(value)


def _tally_in_words(tally: Tally) -> str:
    by = [*([tally.period] if tally.date else []), *([mentioned(tally.group)] if tally.group else [])]
    return f"{'summed' if tally.sums else 'counted'} by {listed(by)}"


def aside_in_words(table: Table, *, titles: bool = True) -> str:
    """Such as `Read row 2 as units and row 14 as a total, and not as data. Left out row 7, as you chose.`"""
    parts = []
    for reason, (one, many) in _READ_AS.items():
        numbers = _numbers(table, reason)
        if numbers and (titles or reason != "title"):
            parts.append(f"{_rows(numbers)} as {one if len(numbers) == 1 else many}")
    sentences = [capitalised(f"read {listed(parts)}, and not as data.")] if parts else []
    if numbers := _numbers(table, "left out"):
        sentences.append(f"Left out {_rows(numbers)}, as you chose.")
    if table.source and table.source.hidden_rows:
        verb = "Left out" if table.source.reading.visible_only else "Included"
        sentences.append(f"{verb} {ROW.counted(table.source.hidden_rows)} that the sheet hides.")
    return " ".join(sentences)


def _numbers(table: Table, reason: Reason) -> list[str]:
    return [str(row.row_number) for row in (table.source.aside if table.source else ()) if row.reason == reason]


def _rows(numbers: list[str]) -> str:
    return f"row {numbers[0]}" if len(numbers) == 1 else f"rows {listed(numbers, 5)}"


def encoding_in_words(table: Table, remedy: str = CHOOSE_ENCODING) -> str:
    """Empty for Unicode. Any other encoding that the user did not state is only likely."""
    if table.source is None or not (encoding := table.source.encoding):
        return ""
    sentence = f"The file is not Unicode, and was read as {ENCODINGS.get(encoding, encoding)}."
    return sentence if table.source.reading.encoding else f"{sentence} If letters look wrong, {remedy}."


def merged_labels_in_words(table: Table, names: Iterable[str]) -> list[str]:
    """A sentence for each of these columns in which spellings that differ in case are one label."""
    wanted = set(map(folded, names))
    sentences = []
    for name, contents in zip(table.names, table.contents, strict=True):
        if folded(name) in wanted and contents.kind() == "text" and (merged := contents.merged_spellings()):
            spellings = listed([f'"{spelling[:40]}"' for spelling in merged[0]], 4)
            more = ", and so do others that differ only in case" if len(merged) > 1 else ""
            remedy = "To keep them apart, say under How it is read that the column holds text."
            sentences.append(f'In "{name}", {spellings} count as one label{more}. {remedy}')
    return sentences
