"""Catches rows that would count twice: once in the analysis that gives a prior, and again as data."""

from collections.abc import Iterator

import numpy as np

from engine.contract.finding import Notice
from engine.contract.links import links_of, upstream_of
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.running.rows import outcome_names
from engine.tables.overlap import shared_rows
from engine.tables.selection import kept_rows
from engine.tables.table import Table
from engine.wording.chances import quoted
from engine.wording.nouns import ROW


def _behind_priors(recipe: Recipe) -> Iterator[tuple[str, Recipe]]:
    """Each analysis of the same outcome that a prior rests on, with that prior's field."""
    if not recipe.sources or recipe.observations is None:
        return
    own = outcome_names(recipe)
    for field, link in links_of(recipe).items():
        if field.startswith("priors.") and link.live and (source := recipe.sources.get(link.source)):
            behind = (source, *upstream_of(source).values())
            yield from ((field, each) for each in behind if own & outcome_names(each))


def _filtered(recipe: Recipe) -> Table:
    """Its rows before any tally."""
    if recipe.data is None:
        return recipe.table or Table()
    rows = recipe.data.result
    return rows.take(kept_rows(rows, recipe.select)) if recipe.select.where else rows


def _counted_twice(one: Recipe, other: Recipe) -> int:
    if one.data is not None and other.data is not None and one.data.key == other.data.key:
        rows = one.data.result
        return int(np.isin(kept_rows(rows, one.select), kept_rows(rows, other.select), kind="table").sum())
    return shared_rows(_filtered(other), _filtered(one))


def refuse_reused_rows(recipe: Recipe) -> None:
    for field, earlier in _behind_priors(recipe):
        if count := _counted_twice(recipe, earlier):
            raise InputError(
                f"This prior was learned in {quoted(earlier.name)} from {ROW.counted(count)} that are also the data "
                "here, so they would count twice. Filter the two analyses to different rows, or remove the link.",
                field=field,
            )


def alike_rows_notices(recipe: Recipe) -> list[Notice]:
    """A few typed figures can be the same by chance, so they are only pointed out."""
    for _, earlier in _behind_priors(recipe):
        if recipe.data is None and recipe.table and earlier.table and recipe.table.key == earlier.table.key:
            return [
                Notice(
                    f"The observations are the same as in {quoted(earlier.name)}, which gives the prior. "
                    "Unless they are new ones that happen to match, they count twice."
                )
            ]
    return []
