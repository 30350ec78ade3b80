"""A table of hypotheses and pieces of evidence: how it is read, and how it is edited."""

from dataclasses import dataclass, replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from engine.analyses.contract.grid import Grid, GridColumn, Place, is_headed, pasted_cells
from engine.analyses.contract.inputs import Input
from engine.analyses.contract.recipe import Recipe
from engine.analyses.contract.roles import Roles, Rows
from engine.analyses.contract.settings import Labels, Number, Text
from engine.errors import InputError, blaming, suggestion
from engine.figures.marks import Values
from engine.tables.editing import delete_columns, insert_column, rename_column
from engine.tables.notation import folded
from engine.tables.table import Table
from engine.wording.numbers import PERCENT, PLAIN

ROLES = ("hypothesis", "prior")
STATES = {"seen": "Seen", "absent": "Absent", "unknown": "Not yet known"}
MARKED = {"absent": Labels("absent", "Absent"), "unknown": Labels("unknown", "Not yet known")}
TESTED = Text("test", "Evidence to examine", refits=False)
TARGET = Number("target", "Chance to reach", default=0.9, unit=PERCENT, low=0, high=1, inclusive=False, refits=False)
MOST_HYPOTHESES, MOST_EVIDENCE = 10_000, 500
_PRIOR_TIP = "How likely it was before the evidence. Any scale will do: 1 and 99, or 1% and 99%."


class Piece(NamedTuple):
    """`chances` has one for each row. Those of evidence that is not yet known may be missing (NaN)."""

    name: str
    chances: Values
    state: str


class Hypotheses(NamedTuple):
    """Rows of the same name add up: `codes` gives each row's place among `names`."""

    names: tuple[str, ...]
    codes: np.ndarray
    weights: Values
    rows: np.ndarray  # their places in the table
    pieces: list[Piece]


def evidence_names(recipe: Recipe, table: Table | None) -> list[str]:
    taken = {folded(str(recipe.columns.get(role, role))) for role in ROLES}
    return [name for name in (table.names if table else ()) if folded(name) not in taken]


def state_of(recipe: Recipe, name: str) -> str:
    marked = (state for state, listing in MARKED.items() if folded(name) in map(folded, listing.read(recipe) or ()))
    return next(marked, "seen")


def read_hypotheses(recipe: Recipe) -> Hypotheses:
    roles = Roles.of(recipe)
    if roles is None:
        raise InputError("There are no hypotheses yet. Enter at least two, each with a prior weight.", field="table")
    names = evidence_names(recipe, roles.table)
    if roles.table.rows > MOST_HYPOTHESES or len(names) > MOST_EVIDENCE:
        limit = f"{MOST_HYPOTHESES:,} hypotheses and {MOST_EVIDENCE} pieces of evidence"
        raise InputError(f"The table is too large: the limit is {limit}. Remove or merge some.", field="table")
    _check_marks(recipe, names)
    labels, weights = roles.column("hypothesis").labels(), roles.numbers("prior")
    with blaming("table"):
        chances = {name: roles.table.column(name).numbers() for name in names}
    filled = np.logical_or.reduce([labels.codes >= 0, *(~np.isnan(each) for each in (weights, *chances.values()))])
    rows = Rows(np.flatnonzero(filled), 0)
    # A hypothesis that was left out for an empty cell would change the chance of every other.
    _refuse(roles, roles.column("hypothesis").name, rows, labels.codes < 0, "Give the hypothesis a name.")
    _refuse(roles, roles.column("prior").name, rows, ~(weights >= 0), "Enter a prior weight of 0 or more.")
    pieces = [Piece(name, chances[name][rows.used], state_of(recipe, name)) for name in names]
    for name, _, state in pieces:
        wrong = (chances[name] < 0) | (chances[name] > 1) | (np.isnan(chances[name]) & (state != "unknown"))
        remedy = "Enter the probability of seeing it if this hypothesis is true, from 0 to 1 (0% to 100%)."
        _refuse(roles, name, rows, wrong, remedy)
    if len(labels.names) < 2:
        raise InputError("One hypothesis alone is always certain. Add at least one other.", field="table")
    return Hypotheses(labels.names, labels.codes[rows.used], weights[rows.used], rows.used, pieces)


def _refuse(roles: Roles, name: str, rows: Rows, wrong: np.ndarray, remedy: str) -> None:
    if wrong[rows.used].any():
        row = int(rows.used[wrong[rows.used].argmax()])
        held, own = roles.table.column(name).cell(row), roles.column("hypothesis").cell(row)
        place = f"Row {roles.table.row_number(row)}" + (f' ("{own}")' if own else "")
        raise InputError(f'{place} has {held or "nothing"} for "{name}". {remedy}', field="table", column=name, row=row)


def _check_marks(recipe: Recipe, names: list[str]) -> None:
    for state, listing in MARKED.items():
        for name in listing.read(recipe) or ():
            if folded(name) not in map(folded, names):
                hint = suggestion(name, names) or "Remove it."
                raise InputError(f'"{name}" is listed as {state}, but is not evidence. {hint}', field=listing.field)
            if state_of(recipe, name) != state:
                raise InputError(f'"{name}" is listed as both absent and unknown. Keep one.', field=listing.field)


class _HypothesisGrid(Grid):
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


def hypothesis_grid(recipe: Recipe) -> Grid:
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
        return recipe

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
        return self.marked(replace(recipe, table=table), {table.names[place]: state_of(recipe, old)})

    def removed(self, recipe: Recipe, name: str) -> Recipe:
        assert recipe.table is not None
        return self.marked(replace(recipe, table=delete_columns(recipe.table, [recipe.table.index(name)])), {})


class Rate(NamedTuple):
    label: str
    tip: str
    value: float


@dataclass(frozen=True)
class ScreeningInput(Input):
    """The three rates of a test for the first of two hypotheses, by their names in `Screening`.

    `rows` are those of the two hypotheses, and `evidence` is the test, one of `choices`.
    """

    kind = "screening"
    rates: dict[str, Rate]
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
