"""A table of hypotheses and pieces of evidence, and how it is read."""

from typing import NamedTuple

import numpy as np

from engine.analyses.hypotheses.sources import PieceOfEvidence, SharedSource, by_source
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles, Rows
from engine.contract.settings import LabelsSetting
from engine.errors import IncompleteError, InputError, blaming, suggestion
from engine.figures.marks import Values
from engine.tables.notation import folded
from engine.tables.table import Table

ROLES = ("hypothesis", "prior")
MARKED = {"absent": LabelsSetting("absent", "Absent"), "unknown": LabelsSetting("unknown", "Not yet known")}
MOST_HYPOTHESES, MOST_EVIDENCE = 10_000, 500


class Hypotheses(NamedTuple):
    """Rows of the same name add up: `codes` gives each row's place among `names`."""

    names: tuple[str, ...]
    codes: np.ndarray
    weights: Values
    rows: np.ndarray  # their places in the table
    sources: list[SharedSource]
    pieces: list[PieceOfEvidence]  # one for each source


def evidence_names(recipe: Recipe, table: Table | None) -> list[str]:
    taken = {folded(str(recipe.columns.get(role, role))) for role in ROLES}
    return [name for name in (table.names if table else ()) if folded(name) not in taken]


def state_of(recipe: Recipe, name: str) -> str:
    marked = (state for state, listing in MARKED.items() if folded(name) in map(folded, listing.read(recipe) or ()))
    return next(marked, "seen")


def read_hypotheses(recipe: Recipe) -> Hypotheses:
    roles = Roles.of(recipe)
    if roles is None:
        raise IncompleteError(
            "There are no hypotheses yet. Enter at least two, each with a prior weight.", field="table"
        )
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
    pieces = [PieceOfEvidence(name, chances[name][rows.used], state_of(recipe, name)) for name in names]
    for name, _, state in pieces:
        wrong = (chances[name] < 0) | (chances[name] > 1) | (np.isnan(chances[name]) & (state != "unknown"))
        remedy = "Enter the probability of seeing it if this hypothesis is true, from 0 to 1 (0% to 100%)."
        _refuse(roles, name, rows, wrong, remedy)
    if len(labels.names) < 2:
        raise InputError("One hypothesis alone is always certain. Add at least one other.", field="table")
    sources = by_source(recipe, pieces)
    counted = [source.as_one for source in sources]
    return Hypotheses(labels.names, labels.codes[rows.used], weights[rows.used], rows.used, sources, counted)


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
