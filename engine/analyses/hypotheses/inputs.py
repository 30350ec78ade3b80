"""The inputs that edit a table of hypotheses and pieces of evidence."""

from dataclasses import dataclass, replace
from itertools import count
from typing import Any, NamedTuple

from engine.analyses.hypotheses.sources import SAME_SOURCE
from engine.analyses.hypotheses.table import MARKED, ROLES, evidence_names, state_of
from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.settings import Number, Text
from engine.inputs.grid import GridColumn, GridEntry, Place, is_headed, pasted_cells
from engine.inputs.observations import Layout
from engine.inputs.role import Role
from engine.tables.editing import delete_columns, insert_column, rename_column
from engine.tables.notation import folded
from engine.tables.table import Table
from engine.wording.numbers import PERCENT, PLAIN

STATES = {"seen": "Seen", "absent": "Absent", "unknown": "Not yet known"}
TESTED = Text("test", "Evidence to examine", refits=False)
TARGET = Number("target", "Chance to reach", default=0.9, unit=PERCENT, low=0, high=1, inclusive=False, refits=False)
_PRIOR_TIP = "How likely it was before the evidence. Any scale will do: 1 and 99, or 1% and 99%."


class _HypothesisGrid(GridEntry):
    def with_table(self, recipe: Recipe, table: Table | None) -> Recipe:
        changed = replace(recipe, table=table)
        return EvidenceInput().marked(changed, {}) if table is None else changed

    def paste(self, recipe: Recipe, at: Place, text: str) -> Recipe:
        """A whole table with its headings names the evidence too, and so replaces what was there."""
        block = pasted_cells(text)
        if at[1] or len(block) <= len(ROLES) or not is_headed(block, self.columns):
            return self.put(recipe, at, block)
        table = Table.from_columns({role: [] for role in ROLES})
        for cells in block[len(ROLES) :]:
            table = insert_column(table, len(table.names), cells[0])
        emptied = replace(self.with_table(recipe, None), table=table)
        return hypothesis_grid(emptied).put(emptied, (0, 0), [cells[1:] for cells in block])


def hypothesis_grid(recipe: Recipe) -> GridEntry:
    pieces = [
        GridColumn(name, name, PERCENT, tip=f'The chance of seeing "{name}" if the hypothesis of the row is true.')
        for name in evidence_names(replace(recipe, columns={}), recipe.table)
    ]
    named = [GridColumn("hypothesis", "Hypothesis"), GridColumn("prior", "Prior", PLAIN, tip=_PRIOR_TIP)]
    return _HypothesisGrid([*named, *pieces], "hypothesis")


@dataclass(frozen=True)
class EvidenceInput(Input):
    """The pieces of evidence, each with its state. Only those of the recipe's own table can be added or renamed."""

    kind = "evidence_list"

    def names(self, recipe: Recipe) -> list[str]:
        return evidence_names(recipe, recipe.outline)

    def marked(self, recipe: Recipe, states: dict[str, str]) -> Recipe:
        """With some states changed. Marks on evidence that has gone are dropped."""
        states = {name: states.get(name, state_of(recipe, name)) for name in self.names(recipe)}
        for state, listing in MARKED.items():
            recipe = listing.write(recipe, [name for name in states if states[name] == state] or None)
        return self.grouped(recipe, SAME_SOURCE.typed(recipe))

    def grouped(self, recipe: Recipe, groups: list[list[str]]) -> Recipe:
        """With these pieces sharing a source in each group. Any that have gone are dropped."""
        names = {folded(name) for name in self.names(recipe)}
        kept = [[name for name in group if folded(name) in names] for group in groups]
        return SAME_SOURCE.write(recipe, [group for group in kept if group] or None)

    def added(self, recipe: Recipe) -> Recipe:
        """With a piece that is equally likely under every hypothesis, and so changes nothing yet."""
        table = recipe.table or Table.from_columns({role: [] for role in ROLES})
        name = next(name for number in count(1) if not table.has(name := f"evidence {number}"))
        return replace(recipe, table=table.with_column(name, [0.5] * table.rows))

    def renamed(self, recipe: Recipe, old: str, new: str) -> Recipe:
        assert recipe.table is not None
        place = recipe.table.index(old)
        table = rename_column(recipe.table, place, new)
        if recipe.options.get(TESTED.key) == old:
            recipe = TESTED.write(recipe, table.names[place])
        groups = [[table.names[place] if name == old else name for name in each] for each in SAME_SOURCE.typed(recipe)]
        recipe = SAME_SOURCE.write(recipe, groups or None)
        return self.marked(replace(recipe, table=table), {table.names[place]: state_of(recipe, old)})

    def removed(self, recipe: Recipe, name: str) -> Recipe:
        assert recipe.table is not None
        return self.marked(replace(recipe, table=delete_columns(recipe.table, [recipe.table.index(name)])), {})


class ScreeningRate(NamedTuple):
    label: str
    tip: str
    value: float


@dataclass(frozen=True)
class ScreeningInput(Input):
    """The three rates of a test for the first of two hypotheses, by their names in `Screening`.

    `rows` are those of the two hypotheses, and `evidence` is the test, one of `choices`.
    """

    kind = "screening"
    rates: dict[str, ScreeningRate]
    rows: tuple[int, int]
    evidence: str
    choices: list[str]
    with_target: bool = False

    def editable(self, recipe: Recipe) -> bool:
        table = recipe.table
        return recipe.data is None and table is not None and table.has(self.evidence) and table.rows > self.rows[1]

    def write(self, recipe: Recipe, key: str, value: Any) -> Recipe:
        if recipe.table is None or not self.editable(recipe):
            return recipe
        first, second = self.rows
        if key != "base":
            cells = {self.evidence: {first if key == "true_positive" else second: value}}
        elif isinstance(value, int | float):
            cells = {"prior": {first: value, second: round(1 - value, 15)}}
        else:
            cells = {"prior": {first: value}}
        return replace(recipe, table=recipe.table.with_cells(cells))


LAYOUT = Layout("One row for each hypothesis", [Role("hypothesis", "Hypothesis", ("text",)), Role("prior", "Prior")])
