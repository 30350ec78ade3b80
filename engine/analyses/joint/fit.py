"""Counts the pairs of labels, gives their shares, and weighs whether they are linked."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.analyses.joint.inputs import (
    TEXT,
    TOTALS,
    WIDE,
    from_text,
    observations_input,
)
from engine.contract.assumptions import Policy
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles, Rows
from engine.decisions.scenarios import Event, Outcomes
from engine.errors import IncompleteError, InputError
from engine.exact.association import LinkEvidence, link_evidence, odds_ratio_quantiles
from engine.exact.joint import CrossTable, alphabet_of, letter_pairs, letters_of
from engine.formulas.keys import Key
from engine.observations.departures.labels import Discount, PairedRows, checked_labels
from engine.tables.labels import Labels, label_key
from engine.tables.row_caches import row_cache

MOST_LABELS = 200
LONGEST_TEXT = 2_000_000


class JointProblem(NamedTuple):
    table: CrossTable
    rows_used: int = 0
    rows_skipped: int = 0
    letters: bool = False
    discount: Discount = Discount()

    @property
    def effective_counts(self) -> np.ndarray:
        return self.table.counts / self.discount.design_effect

    def evidence(self) -> LinkEvidence | None:
        """None for probabilities or weights, which have no sampling error."""
        return link_evidence(self.effective_counts) if self.table.whole else None

    def model(self) -> None:
        """The shares are those of the table itself, so there is nothing to sample."""

    def odds_ratio(self, interval: float) -> np.ndarray | None:
        """That of the first cell of a 2 × 2 table of counts: its median, and the ends of its central interval."""
        table = self.table
        if table.counts.shape != (2, 2) or not (table.whole and table.p_x.all() and table.transposed.p_x.all()):
            return None
        return odds_ratio_quantiles(self.effective_counts, np.array([0.5, (1 - interval) / 2, (1 + interval) / 2]))


def _limit(labels: Sequence[str], what: str, field: str, remedy: str) -> None:
    if len(labels) > MOST_LABELS:
        raise InputError(f"There are {len(labels):,} {what}, and the limit is {MOST_LABELS}. {remedy}", field=field)


def _read_text(text: str) -> CrossTable:
    if len(text) > LONGEST_TEXT:
        raise InputError(f"The text is over {LONGEST_TEXT:,} characters long. Use a part of it.", field=TEXT.field)
    if len(letters := letters_of(text)) < 2:
        raise IncompleteError("There are no pairs of letters yet. Type or paste some text.", field=TEXT.field)
    _limit(alphabet := alphabet_of(letters), "different letters", TEXT.field, "Use text in one alphabet.")
    return letter_pairs(letters, alphabet)


def _labels(roles: Roles, role: str) -> tuple[np.ndarray, tuple[str, ...]]:
    """In the order in which they are shown."""
    column = roles.column(role)
    codes, names = column.labels()
    remedy = "Choose another column, or merge the rare labels."
    if len(names) > MOST_LABELS and column.kind == "number":
        remedy = 'To correlate two numbers, choose "Two numbers".'
    _limit(names, f'different labels in "{column.name}"', f"columns.{role}", remedy)
    return roles.order(column).of_rows(Labels(codes, names))


def _amounts(roles: Roles, role: str, rows: Rows) -> np.ndarray:
    amounts = np.nan_to_num(roles.numbers(role)[rows.used])
    roles.refuse(role, rows, (amounts < 0) | (amounts > 1e200), "A count is 0 or more, and finite. Correct it.")
    return amounts


@row_cache(maxsize=2)
def _read_pairs(roles: Roles) -> tuple[CrossTable, PairedRows]:
    x, xs = _labels(roles, "x")
    y, ys = _labels(roles, "y")
    counted = roles.has("count")
    rows = roles.rows(np.where((x < 0) | (y < 0), np.nan, 0.0), *([roles.numbers("count")] if counted else []))
    counts = _amounts(roles, "count", rows) if counted else np.ones(len(rows.used))
    x, y = x[rows.used], y[rows.used]
    return CrossTable.of(xs, ys, x, y, counts), PairedRows(roles, rows, counts, x, xs, y, ys)


def _read_wide(roles: Roles) -> tuple[CrossTable, Rows]:
    """Every other column is one label, and an empty cell is a count of 0, as in a pivot table."""
    x, xs = _labels(roles, "rows")
    ys = tuple(name for name in roles.table.names if name != roles.column("rows").name)
    ys = tuple(name for name in ys if label_key(name) not in TOTALS)
    _limit(ys, "columns of counts", "columns.rows", "Merge the rare ones.")
    rows = roles.rows(np.where(x < 0, np.nan, 0.0))
    counts = np.zeros((len(xs), len(ys)))
    for place, name in enumerate(ys):
        amounts = _amounts(replace(roles, names={"count": name}), "count", rows)
        counts[:, place] = np.bincount(x[rows.used], amounts, len(xs))
    return CrossTable(xs, ys, counts), rows


def outcomes(table: CrossTable) -> Outcomes:
    """Which labels the next observation has."""
    row, column = ("", "") if set(table.xs).isdisjoint(table.ys) else ("row ", "column ")
    rows = {Key("x", (x,)): Event(row + x, (at,)) for at, x in enumerate(table.xs)}
    columns = {Key("y", (y,)): Event(column + y, (slice(None), at)) for at, y in enumerate(table.ys)}
    return Outcomes(table.joint, rows | columns)


def shares(table: CrossTable) -> dict[Key, float]:
    """A conditional share is left out where its condition never occurs."""
    values = {Key("joint", (table.xs[x], table.ys[y])): float(p) for (x, y), p in np.ndenumerate(table.joint)}
    for side, marginal, conditional in ((table, "p_x", "y_given_x"), (table.transposed, "p_y", "x_given_y")):
        values |= {Key(marginal, (name,)): float(p) for name, p in zip(side.xs, side.p_x, strict=True)}
        known = ((x, y, p) for (x, y), p in np.ndenumerate(side.y_given_x) if side.p_x[x])
        values |= {Key(conditional, (side.ys[y], side.xs[x])): float(p) for x, y, p in known}
    return values


def read_problem(recipe: Recipe) -> JointProblem:
    if from_text(recipe):
        return JointProblem(_read_text(TEXT.read(recipe)), letters=True)
    roles = Roles.of(recipe)
    if roles is not None and observations_input(recipe).layout(recipe) == WIDE:
        table, rows = _read_wide(roles)
        if table.counts.any():
            return JointProblem(table, len(rows.used), rows.skipped)
    elif roles is not None:
        table, pairs = _read_pairs(roles)
        if table.counts.any():
            discount = checked_labels(pairs, Policy.of(recipe)) if table.whole else Discount()
            return JointProblem(table, len(pairs.counts), pairs.rows.skipped, discount=discount)
    message = "There is nothing to count yet. Enter pairs of labels with how often each was seen, or paste a table."
    raise IncompleteError(message, field="table")
