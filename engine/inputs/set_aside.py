"""Keeps the user's choice of columns while another layout, kind or tally is in use, so that it comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from engine.contract.recipe import Recipe
from engine.contract.roles import names_in
from engine.inputs.role import Role


def _key(recipe: Recipe, about: str) -> str:
    """A tally has other columns than its table, even where their names are the same."""
    return f"{'counted' if recipe.select.tally else 'rows'}: {about}"


def with_set_aside(recipe: Recipe, about: str, value: Any) -> Recipe:
    """None forgets what was set aside."""
    kept = {**recipe.set_aside, _key(recipe, about): value}
    return replace(recipe, set_aside={key: each for key, each in kept.items() if each is not None})


def recalled(recipe: Recipe, about: str) -> Any:
    return recipe.set_aside.get(_key(recipe, about))


def are_present(recipe: Recipe, given: Any) -> bool:
    """Whether the recipe's table has the column or columns that a role was given."""
    table = recipe.outline
    return table is not None and all(map(table.has, names_in(given)))


def _about(role: Role) -> str:
    """One key can mean an amount spent in one kind, and any measurement in another."""
    return f"{role.key}: {role.hint.question}"


def with_role_set_aside(recipe: Recipe, role: Role, suggested: Mapping[str, Any]) -> Recipe:
    """What would be `suggested` anyway is not kept, so that it never passes for a choice."""
    column = recipe.columns.get(role.key)
    labels = recipe.options.get(role.success_option)
    if column is None and labels is not None and recipe.outline is not None and recipe.outline.has(role.key):
        column = role.key
    chosen = column is not None and (column != suggested.get(role.key) or labels is not None)
    choice = {
        "column": column,
        "option": role.success_option,
        "labels": labels,
        "table": recipe.data.id if recipe.data else "",
    }
    return with_set_aside(recipe, _about(role), choice if chosen else None)


def recalled_columns(recipe: Recipe, roles: Sequence[Role]) -> dict[str, Any]:
    """A choice holds for any table that has its columns, but a choice of none only for the table it was made for."""
    columns = {}
    for role in roles:
        choice = recalled(recipe, _about(role))
        if not isinstance(choice, dict) or not are_present(recipe, column := choice.get("column", "")):
            continue
        if names_in(column) or (recipe.data is not None and recipe.data.id == choice.get("table")):
            columns[role.key] = column
    return columns


def with_recalled_labels(recipe: Recipe, roles: Sequence[Role]) -> Recipe:
    """The option comes from the choice, as a regression's outcome has one only while its column holds labels."""
    for role in roles:
        choice = recalled(recipe, _about(role))
        if isinstance(choice, dict) and choice.get("option") and choice.get("column") == recipe.columns.get(role.key):
            recipe = recipe.with_value("options", str(choice["option"]), choice.get("labels"))
    return recipe
