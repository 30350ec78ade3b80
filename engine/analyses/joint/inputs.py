"""What a joint table asks for: pairs of labels, a table of counts, or a text."""

from engine.contract.recipe import Recipe
from engine.contract.settings import Choice, Text
from engine.inputs.entries import Layout, ObservationsInput, Role
from engine.inputs.fields import Word
from engine.inputs.grid import Grid, GridColumn, Place, pasted_cells
from engine.tables.labels import label_key
from engine.tables.numerals import is_number
from engine.wording.nouns import capitalised
from engine.wording.numbers import PLAIN

TEXT = Text("text", "Text")
SOURCE = Choice("source", "Count", {"table": "Pairs of labels", "text": "Letter pairs in a text"})
_KINDS = ("text", "yes_no", "number")
_PAIRS = Layout(
    "Two columns of labels",
    [Role("x", "Rows", _KINDS), Role("y", "Columns", _KINDS), Role("count", "How many", optional=True)],
)
WIDE = Layout("A table of counts", [Role("rows", "Names of the rows", _KINDS)])
TOTALS = ("total", "totals", "sum", "all", "grand total")


class _PairGrid(Grid):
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
    x, y = (str(recipe.columns.get(role) or default) for role, default in (("x", "first"), ("y", "second")))
    return [Word("x", "The rows are", str(recipe.columns.get("rows") or x)), Word("y", "The columns are", y)]


def side_names(recipe: Recipe) -> tuple[str, str]:
    x, y = (capitalised(str(recipe.words.get(word.key, "")).strip() or word.default) for word in asked_words(recipe))
    return x, y


def observations_input(recipe: Recipe) -> ObservationsInput:
    x, y = side_names(recipe)
    columns = [GridColumn("x", x), GridColumn("y", y), GridColumn("count", "Seen", PLAIN, implied=1)]
    return ObservationsInput([_PairGrid(columns, "pair")], [_PAIRS, WIDE])
