"""Reads the counts of several categories, and the prior on their shares."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from engine.contract.assumptions import Check, Policy
from engine.contract.links import Link
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles, Rows
from engine.contract.settings import as_number
from engine.errors import InputError, blaming, suggestion
from engine.figures.marks import Values
from engine.inputs.prior_forms import parse_prior
from engine.observations.departures.labels import Discount, LabelledRows, checked_labels
from engine.observations.departures.many_labels import WHOLE_WEIGHT, examine_many_labels
from engine.tables.labels import label_key
from engine.tables.order import LabelOrder
from engine.tables.row_caches import row_cache

FIELD = "priors.shares"
MOST_CATEGORIES = 1000
_SMALLEST_WEIGHT = 1e-3
_LARGEST_WEIGHT = 1e12


class ObservedCategories(NamedTuple):
    """`codes` and `counts` are those of the used rows. Without `totals`, each row is one observation."""

    names: tuple[str, ...] = ()
    codes: np.ndarray = np.zeros(0, int)
    counts: Values = np.zeros(0)
    rows: Rows = Rows(np.zeros(0, np.intp), 0)
    totals: bool = False
    sums: Values = np.zeros(0)
    labelled: LabelledRows | None = None


class Categories(NamedTuple):
    """`places` gives the place among `names` of each of the observed names.

    `design_effect` observations are worth one independent one.
    """

    names: tuple[str, ...]
    prior: Values
    observed: ObservedCategories
    places: np.ndarray
    order: LabelOrder
    design_effect: float = 1.0
    checks: tuple[Check, ...] = ()

    def spread(self, sums: Values) -> Values:
        """Sums for the observed names, set out for all of them."""
        return np.bincount(self.places, sums, len(self.names)).astype(float)

    @property
    def counts(self) -> Values:
        return self.spread(self.observed.sums)

    @property
    def effective_counts(self) -> Values:
        return self.counts / self.design_effect


@row_cache(maxsize=2)
def _observe(roles: Roles) -> ObservedCategories:
    column = roles.column("category")
    totals = roles.has("count")
    if len(names := column.labels().names) > MOST_CATEGORIES:
        raise InputError(
            f'"{column.name}" has {len(names):,} different labels, and the limit is {MOST_CATEGORIES:,}. '
            "Choose another column, or merge the rare labels.",
            field="columns.category",
        )
    codes, names = roles.order(column).of_rows(column.labels())
    rows = roles.rows(np.where(codes < 0, np.nan, 0.0), *([roles.numbers("count")] if totals else []))
    counts = roles.counts("count", rows) if totals else np.ones(len(rows.used))
    codes = codes[rows.used]
    sums = np.bincount(codes, counts, len(names)).astype(float)
    return ObservedCategories(names, codes, counts, rows, totals, sums, LabelledRows(roles, rows, counts, codes, names))


def _default_weight(counts: Values, policy: Policy) -> tuple[float, tuple[Check, ...]]:
    """Of each label, with the check that chose it."""
    if (check := examine_many_labels(counts)) is None:
        return 1.0, ()
    check = replace(check, allowed=policy.allows(check))
    return WHOLE_WEIGHT / len(counts) if check.allowed else 1.0, (check,)


def read_categories(recipe: Recipe) -> Categories:
    roles = Roles.of(recipe)
    policy = Policy.of(recipe)
    stated = recipe.priors.get("shares")
    if Link.of(stated):
        remedy = 'Write it as "Dirichlet(1)", or link one share to a Rate.'
        raise InputError(f"A link is to one quantity, so it cannot be the prior on all shares. {remedy}", field=FIELD)
    observed = ObservedCategories() if roles is None else _observe(roles)
    discount = checked_labels(observed.labelled, policy) if observed.labelled else Discount()
    if isinstance(stated, dict | list):
        weights = _listed_weights(stated)
        prior = np.array([*weights.values()])
        places = _places(recipe, observed, weights)
        return Categories(tuple(weights), prior, observed, places, LabelOrder.among(weights), *discount)
    if stated is None:
        each, checks = _default_weight(observed.sums / discount.design_effect, policy)
        discount = discount._replace(checks=discount.checks + checks)
    else:
        each = even_weight(stated)
    count = len(observed.names)
    if roles is None or count < 2:
        remedy = "List every one that can occur, with a count of 0 if it has not been seen."
        raise InputError(f"Shares need at least two categories. {remedy}", field="table")
    order = roles.order(roles.column("category"))
    return Categories(observed.names, np.full(count, each), observed, np.arange(count), order, *discount)


def even_weight(stated: Any) -> float:
    """The number in a prior such as Dirichlet(1/2)."""
    with blaming(FIELD):
        numbers = parse_prior(stated).joint("Dirichlet")
    if numbers is None:
        remedy = 'Write it as "Dirichlet(1)", or as a table of pseudo-counts such as { win = 2, lose = 7 }.'
        raise InputError(f"The prior on the shares cannot be {stated}. {remedy}", field=FIELD)
    return _weight(numbers[0], "The weight of each category in the Dirichlet prior")


def _weight(value: Any, name: str) -> float:
    weight = as_number(value, name, FIELD)
    if not _SMALLEST_WEIGHT <= weight <= _LARGEST_WEIGHT:
        raise InputError(f"{name} is {weight:g}. Enter a number from 0.001 to 1e12, such as 1.", field=FIELD)
    return weight


def prior_pairs(stated: Any) -> list[tuple[str, Any]]:
    """A prior is a table of label = weight or, while its labels are blank or repeated, a list of such pairs."""
    pairs = stated.items() if isinstance(stated, dict) else stated if isinstance(stated, list) else ()
    return [(str(p[0]).strip(), p[1]) if isinstance(p, list | tuple) and len(p) == 2 else ("", p) for p in pairs]


def _listed_weights(stated: Any) -> dict[str, float]:
    weights: dict[str, float] = {}
    spelling: dict[str, str] = {}
    for row, (name, value) in enumerate(prior_pairs(stated)):
        if not name and value != "":
            message = f"Row {row + 1} of the prior has no category. Name it."
            raise InputError(message, field=FIELD, column="category", row=row)
        if name:
            name = spelling.setdefault(label_key(name), name)
            try:
                weights[name] = weights.get(name, 0.0) + _weight(value, f'The prior weight of "{name}"')
            except InputError as error:
                raise InputError(error.message, field=FIELD, column="weight", row=row) from error
    if not 2 <= len(weights) <= MOST_CATEGORIES:
        remedy = f"List every one that can occur: at least two, and at most {MOST_CATEGORIES:,}."
        raise InputError(f"The prior has too {'few' if len(weights) < 2 else 'many'} categories. {remedy}", field=FIELD)
    return weights


def _places(recipe: Recipe, observed: ObservedCategories, weights: Mapping[str, float]) -> np.ndarray:
    known = {label_key(name): place for place, name in enumerate(weights)}
    for code, name in enumerate(observed.names):
        if label_key(name) not in known and observed.sums[code]:
            roles = Roles.of(recipe)
            row = int(observed.rows.used[(observed.codes == code).argmax()])
            assert roles is not None
            raise InputError(
                f'Row {roles.table.row_number(row)} has "{name}", which is not among the categories of the prior. '
                f"{suggestion(name, weights)} Correct it, or add it to the prior.",
                field="columns.category",
                column=roles.column("category").name,
                row=row,
            )
    return np.array([known.get(label_key(name), 0) for name in observed.names], int)
