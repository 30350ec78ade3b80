"""The inputs that edit counts of categories and the prior on their shares."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from engine.analyses.categories.counts import (
    FIELD,
    MOST_CATEGORIES,
    even_weight,
    prior_pairs,
    read_categories,
)
from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.settings import Text, as_number
from engine.errors import InputError, suggestion
from engine.exact.conjugate.categories import Shares
from engine.formulas.tokens import tokenize
from engine.inputs.entries import Entry, with_rows
from engine.inputs.grid import GridColumn, GridEntry
from engine.inputs.observations import DATE, Layout
from engine.inputs.role import Role
from engine.observations.departures.many_labels import FEW_LABELS
from engine.observations.units import UNIT
from engine.tables.labels import label_key
from engine.tables.order import in_natural_order
from engine.tables.table import Table
from engine.wording.numbers import PLAIN, WHOLE, significant

_WORTH_TIP = "The pseudo-count: your belief is as strong as having already seen this category so many times."


def category_names(recipe: Recipe) -> list[str]:
    """Those that the prior or else the observations name, however wrong the rest of the recipe is."""
    if listed := [name for name, _ in prior_pairs(recipe.priors.get("shares")) if name]:
        return list(dict.fromkeys(listed))[:MOST_CATEGORIES]
    table = recipe.data.reached if recipe.data else recipe.table  # unfiltered, since this runs on every edit
    try:
        column = table and table.column(str(recipe.columns.get("category", "category")))
        return in_natural_order(column.labels().names[:MOST_CATEGORIES]) if column else []
    except InputError:
        return []


class _WeightGrid(GridEntry):
    def table(self, recipe: Recipe) -> Table | None:
        pairs = prior_pairs(recipe.priors.get("shares"))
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
    def grid(self) -> GridEntry:
        columns = [GridColumn("category", "Category"), GridColumn("weight", "As if seen", PLAIN, tip=_WORTH_TIP)]
        return _WeightGrid(columns, "category", fields=(FIELD,))

    def is_listed(self, recipe: Recipe) -> bool:
        return isinstance(recipe.priors.get("shares"), dict | list)

    def each(self, recipe: Recipe) -> float | str | None:
        """The one weight as a number, as the text that is not one, or None by default."""
        stated = recipe.priors.get("shares")
        if stated is None or self.is_listed(recipe):
            return None
        text = str(stated)
        match list(tokenize(text)):
            case [name, bracket, *_] if name.text.casefold() == "dirichlet" and bracket.is_symbol("("):
                text = text[bracket.end :].rstrip().removesuffix(")")
        try:
            return text if "," in text else as_number(text, "", FIELD)  # here a comma parts two numbers
        except InputError:
            return text

    def default(self, recipe: Recipe) -> float | None:
        """The weight of each by default, or None where that is for the checks to settle."""
        return 1 if len(category_names(recipe)) <= FEW_LABELS else None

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
        stated = recipe.priors.get("shares")
        try:
            each: float | str = (
                significant(read_categories(recipe).prior[0], 3) if stated is None else even_weight(stated)
            )
        except InputError:
            each = self.each(recipe) or 1
        return recipe.with_value("priors", "shares", dict.fromkeys(category_names(recipe), each))


@dataclass(frozen=True)
class CategoryButtons(Entry):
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


FOCUS = Text("category", "Look at", refits=False)
LAYOUT = Layout(
    "One row for each observation or total",
    [Role("category", "Category", ("text", "yes_no", "number")), Role("count", "How many", optional=True), DATE, UNIT],
)
GRID = GridEntry(
    [GridColumn("category", "Category"), GridColumn("count", "Seen", WHOLE, implied=1)], "category", "Counts"
)


def focus_of(recipe: Recipe, names: Sequence[str], shares: Shares) -> int:
    if not (wanted := FOCUS.read(recipe)):
        return int(shares.counts.argmax())
    keys = list(map(label_key, names))
    if label_key(wanted) not in keys:
        raise InputError(f'There is no category "{wanted}". {suggestion(wanted, names)}', field=FOCUS.field)
    return keys.index(label_key(wanted))
