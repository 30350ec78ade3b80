"""The last few observations that were entered singly."""

from collections.abc import Sequence
from dataclasses import replace

from engine.contract.recipe import Recipe

LATEST = 10


def so_far(recipe: Recipe, latest: Sequence[str]) -> str:
    more = "…, " if recipe.table is not None and recipe.table.rows > LATEST else ""
    return f"So far: {more}{', '.join(latest)}." if latest else "Nothing yet."


def without_last(recipe: Recipe) -> Recipe:
    table = recipe.table
    return replace(recipe, table=table.without_rows([table.rows - 1]) if table is not None and table.rows > 1 else None)
