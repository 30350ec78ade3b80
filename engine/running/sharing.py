"""How a recipe takes up a shared table, and follows changes to it."""

from dataclasses import replace
from typing import Any

from msgspec import structs

from engine.contract.recipe import Recipe
from engine.inputs.evident_kind import evident_kinds
from engine.inputs.observations import ObservationsInput
from engine.inputs.suggestions import is_open
from engine.running.catalogue import analysis_named
from engine.tables.notation import folded
from engine.tables.selection import Selection
from engine.tables.table import Table


def observations_input(recipe: Recipe) -> ObservationsInput | None:
    """None if the analysis reads no table."""
    inputs = (each for card in analysis_named(recipe.analysis).cards(recipe) for each in card.inputs)
    return next((each for each in inputs if isinstance(each, ObservationsInput)), None)


def _follows(table: Table, last: Table | None) -> bool:
    return last is not None and bool(last.names) and all(map(table.reached.has, last.reached.names))


def has_room_for(recipe: Recipe, table: Table, blank: Recipe) -> bool:
    """Whether its observations are still those of `blank`, a new analysis, or are an earlier export of this table."""
    if recipe.data is not None:
        return _follows(table, recipe.data)
    return recipe.table is None or not recipe.table.rows or recipe.table.key == (blank.table and blank.table.key)


def suits(recipe: Recipe, table: Table) -> bool:
    """Whether a column of the table clearly fits every role."""
    given = observations_input(recipe)
    if given is None or not given.layouts:
        return given is not None
    attached = given.attach(recipe, table)
    return not any(is_open(role, attached.columns) for role in given.layout(attached).roles)


def with_table(recipe: Recipe, given: ObservationsInput, table: Table) -> Recipe:
    """A table with the columns of the last one, such as next month's export, is used as that was."""
    if _follows(table, recipe.data):
        return replace(recipe, data=table)
    attached = given.attach(recipe, table)
    if given.kinds is None or given.kinds.key in recipe.options or recipe.priors:
        return attached
    for kind, options in (given.evident or evident_kinds)(table.reached):
        if kind == next(iter(given.kinds.choices)):
            break
        if kind in given.kinds.choices:
            changed = read_as(attached, given, kind)
            return replace(changed, options={**options, **changed.options})
    return attached


def read_as(recipe: Recipe, given: ObservationsInput, kind: str) -> Recipe:
    """With its table read as another kind of observation. Of its columns, only those that the user chose are kept."""
    assert given.kinds is not None
    changed = given.kinds.write(given.set_aside(recipe), kind)
    own = observations_input(changed)
    assert own is not None
    return own.attach(replace(changed, columns={}), recipe.data)


def with_column_renamed(recipe: Recipe, old: str, new: str) -> Recipe:
    """Its roles, filters and tally name the column `new`. The text of a model is the user's to change."""

    def renamed(name: Any) -> Any:
        if isinstance(name, list | tuple):
            return type(name)(map(renamed, name))
        return new if folded(str(name)) == folded(old) else name

    by_own_name = {role: new for role in analysis_named(recipe.analysis).roles if role == folded(old)}
    columns = by_own_name | {role: renamed(name) for role, name in recipe.columns.items()}
    where = tuple(structs.replace(each, column=renamed(each.column)) for each in recipe.select.where)
    if (tally := recipe.select.tally) is not None:
        if folded(old) not in map(folded, (tally.date, tally.group, *tally.sums)):
            columns = dict(recipe.columns)  # the roles see only the tally's columns
        tally = structs.replace(tally, date=renamed(tally.date), group=renamed(tally.group), sums=renamed(tally.sums))
    for setting in analysis_named(recipe.analysis).settings:
        recipe = setting.with_columns_renamed(recipe, renamed)
    return replace(recipe, columns=columns, select=Selection(where, tally))
