"""The inputs behind a result, in the words in which a reader would challenge them."""

from engine.analyses.estimate.sentences import spoken, write
from engine.inputs.worksheet.reading import Worksheet
from engine.inputs.worksheet.rows import Row
from engine.wording.chances import quoted
from engine.wording.numbers import chance

_MOST_LISTED = 8


def _value(row: Row) -> str:
    if row.fixed:
        return row.unit.exact(float(row.values))
    if row.is_chance:
        return f"{chance(row.belief.sf(0.0))} likely"
    if row.stated:
        return row.stated.text
    low, high = row.belief.eti(0.9)
    return f"{write(row, low)} to {write(row, high)}"


def _premise(row: Row) -> str:
    source = f", from {quoted(row.linked.source.name)}" if row.linked else ""
    return f"{spoken(row)} ({_value(row)}{source})"


def premises(worksheet: Worksheet, result: Row) -> str:
    """Links come first, since their figures stand nowhere else in this analysis."""
    if result.formula is None:
        return ""
    rows = [row for row in worksheet.behind([result.name]) if row.formula is None]
    rows.sort(key=lambda row: (not row.linked, row.fixed))
    parts = [_premise(row) for row in rows[:_MOST_LISTED]]
    if len(rows) > _MOST_LISTED:
        parts.append(f"and {len(rows) - _MOST_LISTED} more")
    return f"It rests on these inputs: {'; '.join(parts)}." if parts else ""
