"""How an answer moved when its table got new rows."""

from engine.contract.finding import Finding
from engine.tables.table import Table
from engine.wording.nouns import ROW, Noun, lower_first

_NEW_ROW = Noun("new row", "new rows")


def movement(before: Finding, after: Finding, old: Table, new: Table) -> str:
    """One line, such as "With 7 new rows, the best estimate went from 4.1% to 4.4%." A new verdict is told of."""
    cause = _cause(new.rows - old.rows)
    earlier = {figure.label: figure.value for figure in before.key_figures}
    leading = next(iter(after.key_figures), None)
    same_claims = list(before.claims) == list(after.claims)
    if same_claims and leading is not None and leading.label in earlier:
        subject = _as_subject(leading.label)
        if earlier[leading.label] == leading.value:
            return f"{cause}, {subject} stays at {leading.value}."
        return f"{cause}, {subject} went from {earlier[leading.label]} to {leading.value}."
    if before.headline == after.headline:
        return f"{cause}, the answer is the same."
    return f"{cause}, the answer has changed. It was: {before.headline}"


def _as_subject(label: str) -> str:
    """A label that starts with the user's own words keeps its capitals, and is quoted."""
    if label.startswith(("Best ", "Chance ", "Expected ")):
        return f"the {lower_first(label)}"
    return f"“{label}”"


def _cause(added: int) -> str:
    if added > 0:
        return f"With {_NEW_ROW.counted(added)}"
    return f"With {ROW.counted(-added)} fewer" if added else "With the revised rows"
