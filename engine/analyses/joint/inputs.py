"""What a joint table asks for: pairs of labels or of numbers, a table of counts, or a text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from engine.contract.recipe import Recipe
from engine.contract.settings import Choice, Text
from engine.inputs.column_words import heading_of, title_of
from engine.inputs.fields import Word
from engine.inputs.grid import GridColumn, GridEntry, Place, pasted_cells
from engine.inputs.observations import DATE, Layout, ObservationsInput
from engine.inputs.role import Hint, Role
from engine.observations.units import UNIT
from engine.tables.labels import label_key, meaning
from engine.tables.numerals import is_number
from engine.wording.chances import shortened
from engine.wording.names import mentioned
from engine.wording.nouns import capitalised
from engine.wording.numbers import PLAIN, WHOLE

TEXT = Text("text", "Text")
SOURCE = Choice("source", "Count", {"table": "Pairs of labels", "text": "Letter pairs in a text"})
_KINDS = ("text", "yes_no", "number")
_PAIRS = Layout(
    "Two columns of labels",
    [Role("x", "Rows", _KINDS), Role("y", "Columns", _KINDS), Role("count", "How many", optional=True), UNIT, DATE],
)
_ACROSS = Role("x", "Across", own_hint=Hint("Which is the first number?", "It goes along the bottom of the plot."))
_UP = Role("y", "Up", own_hint=Hint("Which number might go with it?"))
_NUMBERS = Layout("Two columns of numbers", [_ACROSS, _UP, UNIT, DATE])
WIDE = Layout("A table of counts", [Role("rows", "Names of the rows", _KINDS)])
TOTALS = ("total", "totals", "sum", "all", "grand total")


@dataclass(frozen=True)
class _KindChoice(Choice):
    def write(self, recipe: Recipe, value: Any) -> Recipe:
        """The chosen columns stay where they can be read in the new way."""
        changed = super().write(recipe, value)
        table = recipe.outline
        if recipe.data is None or table is None or of_numbers(changed) == of_numbers(recipe):
            return changed
        chosen = [str(recipe.columns.get(role, role)) for role in "xy"]
        kinds = {table.contents[table.index(name)].likely_kind() if table.has(name) else "" for name in chosen}
        if kinds <= {"number", "yes_no"}:
            return changed
        changed = super().write(observations_input(recipe).set_aside(recipe), value)
        return observations_input(changed).attach(changed, recipe.data)


KIND = _KindChoice("kind", "Each row has", {"labels": "Two labels", "numbers": "Two numbers"})


def of_numbers(recipe: Recipe) -> bool:
    return recipe.options.get(KIND.key) == "numbers"


class _PairGrid(GridEntry):
    def paste(self, recipe: Recipe, at: Place, text: str) -> Recipe:
        """A table of counts, with one label down its side and the other along its top, is unfolded into rows."""
        block = pasted_cells(text)
        corner, *xs = block[0]
        columns = block[1:]
        counts = all(is_number(cell) or not cell for cells in columns for cell in cells[1:])
        headed = not corner or len(columns) > 2 or not any(is_number(cells[0]) for cells in columns)
        if at[1] or len(columns) < 2 or not (xs and counts and headed and len(set(xs)) == len(xs)):
            return self.put(recipe, at, block)
        rows = [(x, cells[0], cells[row] or "0") for row, x in enumerate(xs, 1) for cells in columns]
        rows = [row for row in rows if label_key(row[0]) not in TOTALS and label_key(row[1]) not in TOTALS]
        return self.put(recipe, at, list(zip(*rows, strict=True)) or block)


def from_text(recipe: Recipe) -> bool:
    return bool(recipe.options.get(SOURCE.key, "text" if TEXT.key in recipe.options else "") == "text")


def asked_words(recipe: Recipe) -> list[Word]:
    x = title_of(recipe, "x") or str(recipe.columns.get("x") or "first")
    y = title_of(recipe, "y") or str(recipe.columns.get("y") or "second")
    if of_numbers(recipe):
        return [Word("x", "Horizontal axis", x), Word("y", "Vertical axis", y)]
    return [Word("x", "The rows are", str(recipe.columns.get("rows") or x)), Word("y", "The columns are", y)]


def side_names(recipe: Recipe) -> tuple[str, str]:
    x, y = (capitalised(str(recipe.words.get(word.key, "")).strip() or word.default) for word in asked_words(recipe))
    return x, y


def side_words(recipe: Recipe) -> tuple[str, str]:
    """For a sentence: the user's own words, or else the headings."""
    unnamed = ("the first number", "the second") if of_numbers(recipe) else ("the rows", "the columns")
    headings = heading_of(recipe, "rows") or heading_of(recipe, "x"), heading_of(recipe, "y")
    x, y = (
        str(recipe.words.get(role, "")).strip() or (mentioned(str(heading)) if heading else default)
        for role, heading, default in zip("xy", headings, unnamed, strict=True)
    )
    return x, y


def spoken_labels(recipe: Recipe, role: str, labels: Sequence[str], others: Sequence[str]) -> tuple[str, ...]:
    """A yes, a code, or a label that the other side has too says nothing without its column's name."""
    name = str(recipe.words.get(role, "")).strip() or heading_of(recipe, role)
    shared = set(others)

    def is_vague(label: str) -> bool:
        return meaning(label) in ("yes", "no") or is_number(label) or label in shared

    return tuple(f"{shortened(name, 18)} = {label}" if name and is_vague(label) else label for label in labels)


def observations_input(recipe: Recipe) -> ObservationsInput:
    x, y = side_names(recipe)
    if of_numbers(recipe):
        seen = GridColumn("count", "Seen", WHOLE, implied=1)
        return ObservationsInput(
            [GridEntry([GridColumn("x", x, PLAIN), GridColumn("y", y, PLAIN), seen], "pair")], [_NUMBERS], kinds=KIND
        )
    columns = [GridColumn("x", x), GridColumn("y", y), GridColumn("count", "Seen", PLAIN, implied=1)]
    return ObservationsInput([_PairGrid(columns, "pair")], [_PAIRS, WIDE], kinds=KIND)
