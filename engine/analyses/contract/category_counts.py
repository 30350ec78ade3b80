"""Counts of several categories and the prior on their shares: how they are read, and how they are edited."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from engine.analyses.contract.grid import Grid, GridColumn
from engine.analyses.contract.inputs import Input
from engine.analyses.contract.observations import Entry, with_rows
from engine.analyses.contract.recipe import Recipe
from engine.analyses.contract.roles import Roles, Rows
from engine.analyses.contract.settings import as_number
from engine.errors import InputError, suggestion
from engine.figures.marks import Values
from engine.tables.labels import label_key
from engine.tables.table import Table
from engine.wording.numbers import PLAIN

FIELD = "priors.shares"
MOST_CATEGORIES = 1000
_SMALLEST_WEIGHT, _LARGEST_WEIGHT = 1e-3, 1e12
_EVEN = re.compile(r"\s*Dirichlet\s*\((.*)\)\s*", re.IGNORECASE)
_WORTH_TIP = "The pseudo-count: your belief is as strong as having already seen this category so many times."


class Observed(NamedTuple):
    """`codes` and `counts` are those of the used rows. Without `totals`, each row is one observation."""

    names: tuple[str, ...] = ()
    codes: np.ndarray = np.zeros(0, int)
    counts: Values = np.zeros(0)
    rows: Rows = Rows(np.zeros(0, np.intp), 0)
    totals: bool = False
    sums: Values = np.zeros(0)


class Categories(NamedTuple):
    """`places` gives the place among `names` of each of the observed names."""

    names: tuple[str, ...]
    prior: Values
    observed: Observed
    places: np.ndarray

    def spread(self, sums: Values) -> Values:
        """Sums for the observed names, set out for all of them."""
        return np.bincount(self.places, sums, len(self.names)).astype(float)

    @property
    def counts(self) -> Values:
        return self.spread(self.observed.sums)


@lru_cache(maxsize=2)
def _observe(roles: Roles) -> Observed:
    column, totals = roles.column("category"), roles.has("count")
    codes, names = column.labels()
    if len(names) > MOST_CATEGORIES:
        raise InputError(
            f'"{column.name}" has {len(names):,} different labels, and the limit is {MOST_CATEGORIES:,}. '
            "Choose another column, or merge the rare labels.",
            field="columns.category",
        )
    rows = roles.rows(np.where(codes < 0, np.nan, 0.0), *([roles.numbers("count")] if totals else []))
    counts = roles.counts("count", rows) if totals else np.ones(len(rows.used))
    return Observed(
        names, codes[rows.used], counts, rows, totals, np.bincount(codes[rows.used], counts, len(names)).astype(float)
    )


def read_categories(recipe: Recipe) -> Categories:
    roles, stated = Roles.of(recipe), recipe.priors.get("shares", "Dirichlet(1)")
    observed = Observed() if roles is None else _observe(roles)
    if isinstance(stated, dict | list):
        weights = _listed_weights(stated)
        return Categories(tuple(weights), np.array([*weights.values()]), observed, _places(recipe, observed, weights))
    if not (match := _EVEN.fullmatch(str(stated))):
        remedy = 'Write it as "Dirichlet(1)", or as a table of pseudo-counts such as { win = 2, lose = 7 }.'
        raise InputError(f"The prior on the shares cannot be {stated}. {remedy}", field=FIELD)
    each = _weight(match[1], "The weight of each category in the Dirichlet prior")
    if len(observed.names) < 2:
        remedy = "List every one that can occur, with a count of 0 if it has not been seen."
        raise InputError(f"Shares need at least two categories. {remedy}", field="table")
    return Categories(observed.names, np.full(len(observed.names), each), observed, np.arange(len(observed.names)))


def _weight(value: Any, name: str) -> float:
    weight = as_number(value, name, FIELD)
    if not _SMALLEST_WEIGHT <= weight <= _LARGEST_WEIGHT:
        raise InputError(f"{name} is {weight:g}. Enter a number from 0.001 to 1e12, such as 1.", field=FIELD)
    return weight


def _pairs(stated: Any) -> list[tuple[str, Any]]:
    """A prior is a table of label = weight or, while its labels are blank or repeated, a list of such pairs."""
    pairs = stated.items() if isinstance(stated, dict) else stated if isinstance(stated, list) else ()
    return [(str(p[0]).strip(), p[1]) if isinstance(p, list | tuple) and len(p) == 2 else ("", p) for p in pairs]


def _listed_weights(stated: Any) -> dict[str, float]:
    weights: dict[str, float] = {}
    spelling: dict[str, str] = {}
    for row, (name, value) in enumerate(_pairs(stated)):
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


def _places(recipe: Recipe, observed: Observed, weights: Mapping[str, float]) -> np.ndarray:
    known = {label_key(name): place for place, name in enumerate(weights)}
    for code, name in enumerate(observed.names):
        if label_key(name) not in known and observed.sums[code]:
            roles, row = Roles.of(recipe), int(observed.rows.used[(observed.codes == code).argmax()])
            assert roles is not None
            raise InputError(
                f'Row {roles.table.row_number(row)} has "{name}", which is not among the categories of the prior. '
                f"{suggestion(name, weights)} Correct it, or add it to the prior.",
                field="columns.category",
                column=roles.column("category").name,
                row=row,
            )
    return np.array([known.get(label_key(name), 0) for name in observed.names], int)


def category_names(recipe: Recipe) -> list[str]:
    """Those that the prior or else the observations name, however wrong the rest of the recipe is."""
    if listed := [name for name, _ in _pairs(recipe.priors.get("shares")) if name]:
        return list(dict.fromkeys(listed))[:MOST_CATEGORIES]
    table = recipe.data or recipe.table  # unfiltered, since this runs on every edit
    try:
        column = table and table.column(str(recipe.columns.get("category", "category")))
        return list(column.labels().names[:MOST_CATEGORIES]) if column else []
    except InputError:
        return []


class _WeightGrid(Grid):
    def table(self, recipe: Recipe) -> Table | None:
        pairs = _pairs(recipe.priors.get("shares"))
        return Table.from_columns({"category": [p[0] for p in pairs], "weight": [p[1] for p in pairs]})

    def with_table(self, recipe: Recipe, table: Table | None) -> Recipe:
        pairs = list(zip(*table.to_columns().values(), strict=True)) if table else []
        distinct = len({name for name, _ in pairs if name}) == len(pairs)
        return recipe.with_value("priors", "shares", dict(pairs) if distinct else [list(pair) for pair in pairs])


@dataclass(frozen=True)
class SharesPriorInput(Input):
    """Either one weight for every category, or a weight for each."""

    kind = "shares_prior"

    @property
    def grid(self) -> Grid:
        columns = [GridColumn("category", "Category"), GridColumn("weight", "As if seen", PLAIN, tip=_WORTH_TIP)]
        return _WeightGrid(columns, "category", fields=(FIELD,))

    def is_listed(self, recipe: Recipe) -> bool:
        return isinstance(recipe.priors.get("shares"), dict | list)

    def each(self, recipe: Recipe) -> float | str | None:
        """The one weight as a number, as the text that is not one, or None by default."""
        stated = recipe.priors.get("shares")
        if stated is None or self.is_listed(recipe):
            return None
        text = match[1] if (match := _EVEN.fullmatch(str(stated))) else str(stated)
        try:
            return as_number(text, "", FIELD)
        except InputError:
            return text

    def with_each(self, recipe: Recipe, each: float | str | None) -> Recipe:
        text = f"{each:.15g}" if isinstance(each, int | float) else each
        return recipe.with_value("priors", "shares", text and f"Dirichlet({text})")

    def alike(self, recipe: Recipe) -> Recipe:
        """The default prior. A category that only the old one named stays possible, as a row with no observations."""
        even = self.with_each(recipe, None)
        seen = set(map(label_key, category_names(even)))
        unseen = [{"category": name, "count": 0} for name in category_names(recipe) if label_key(name) not in seen]
        if unseen and recipe.data is not None:
            return recipe.with_value("priors", "shares", dict.fromkeys(category_names(recipe), 1))
        return with_rows(even, unseen, {"count": 1}) if unseen else even

    def listed(self, recipe: Recipe) -> Recipe:
        """The same belief, with a row for each category."""
        return recipe.with_value("priors", "shares", dict.fromkeys(category_names(recipe), self.each(recipe) or 1))


@dataclass(frozen=True)
class Tally(Entry):
    """A button for each category, which adds one observation of it."""

    kind = "tally"
    names: Sequence[str]
    title: str = "One by one"
    roles: Sequence[str] = ("category", "count")

    def add(self, recipe: Recipe, names: Sequence[str]) -> Recipe:
        counted = {"count": 1} if recipe.table is not None and recipe.table.has("count") else {}
        return with_rows(recipe, [{"category": name, **counted} for name in names], {})

    def split(self, text: str) -> list[str]:
        """Spaces part the entries too where each word is a known category, as in "3 6 1"."""
        known = set(map(label_key, self.names))
        names: list[str] = []
        for part in filter(None, map(str.strip, re.split(r"[,;\t\r\n]", text))):
            spaced = label_key(part) not in known and all(label_key(word) in known for word in part.split())
            names += part.split() if spaced else [part]
        return names

    def latest(self, recipe: Recipe, most: int) -> list[str]:
        table = recipe.table
        if table is None or not table.has("category"):
            return []
        rows = range(max(table.rows - most, 0), table.rows)
        counts = [table.column("count").cell(row) if table.has("count") else "1" for row in rows]
        names = [table.column("category").cell(row) for row in rows]
        return [name if n == "1" else f"{n} × {name}" for name, n in zip(names, counts, strict=True) if n not in "0"]
