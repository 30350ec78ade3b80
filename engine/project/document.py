"""Everything that the user has open, and the steps by which it can be undone."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

from engine.contract.links import Link, linked_to, upstream_of
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.files import same_file
from engine.project.linking import linked
from engine.tables.row_caches import superseded
from engine.tables.table import Table
from engine.wording.nouns import listed

MOST_UNDO_STEPS = 1000


@dataclass(frozen=True)
class Document:
    """Inputs only. `tables` holds every table that was brought in, whether or not an analysis uses it now."""

    recipes: tuple[Recipe, ...] = ()
    tables: tuple[Table, ...] = ()

    def find(self, recipe_id: str | None) -> Recipe | None:
        return next((recipe for recipe in self.recipes if recipe.id == recipe_id), None)

    def table(self, table_id: str | None) -> Table | None:
        return next((table for table in self.tables if table.id == table_id), None)

    def with_recipe(self, recipe: Recipe) -> "Document":
        """In place of the recipe with its id, or else at the end, under a name that no other has.

        Analyses that it is linked to are brought in with it, and those that rest on it follow. A circle is refused.
        """
        brought = (source for source in upstream_of(recipe).values() if not self.find(source.id))
        document = reduce(Document._holding, (recipe, *brought), self)
        return replace(document, recipes=linked(document.recipes))

    def _holding(self, recipe: Recipe) -> "Document":
        if recipe.data is not None and (twin := self._twin(recipe.data)):
            recipe = replace(recipe, data=twin)
        old = self.find(recipe.id)
        if old is None or old.name != recipe.name:
            taken = {each.name for each in self.recipes if each is not old}
            recipe = replace(recipe, name=_free_name(recipe.name, taken, "{} {}"))
        recipes = tuple(recipe if each is old else each for each in self.recipes) if old else (*self.recipes, recipe)
        document = replace(self, recipes=recipes)
        known = recipe.data is None or any(table is recipe.data for table in self.tables)
        return document if known or recipe.data is None else document._with_table(recipe.data)

    def without_recipe(self, recipe_id: str) -> "Document":
        return replace(self, recipes=linked([recipe for recipe in self.recipes if recipe.id != recipe_id]))

    def resting_on(self, recipe_id: str) -> list[Recipe]:
        """The analyses with a live link straight to it."""
        return [recipe for recipe in self.recipes if recipe_id in linked_to(recipe)]

    def may_link(self, user: Recipe, source: Recipe) -> bool:
        """Whether `user` can rest on `source` without a circle or too long a chain."""
        trial = replace(user, inputs={**user.inputs, "": Link(source.id, "").stored})
        try:
            return bool(linked([trial, *(each for each in self.recipes if each.id != user.id)]))
        except InputError:
            return False

    def with_table(self, table: Table) -> "Document":
        """In place of the table with its id, in every analysis and join that uses it, or else at the end.

        Tables that it joins are brought in with it. Tables that would join each other are refused.
        """
        document = self._with_table(table)
        return replace(document, recipes=linked(document.recipes))

    def _with_table(self, table: Table) -> "Document":
        tables = {old.id: old for old in self.tables} | {table.id: table}
        for joined in _joined(table):
            tables.setdefault(joined.id, joined)
        tables = _linked(tables)
        for old in self.tables:
            if tables[old.id] is not old:
                old.forget_replay()
        recipes = (_reading_from(recipe, tables) for recipe in self.recipes)
        return replace(self, recipes=tuple(recipes), tables=tuple(tables.values()))

    def without_table(self, table_id: str) -> "Document":
        """Refused while an analysis or another table uses it."""
        if users := self.users_of(table_id):
            names = listed([f'"{name}"' for name in users])
            raise InputError(f"This table is used by {names}. Delete that, or give it another table, first.")
        return replace(self, tables=tuple(table for table in self.tables if table.id != table_id))

    def users_of(self, table_id: str) -> list[str]:
        """The names of the analyses that read the table, and of the tables that join it."""
        analyses = [recipe.name for recipe in self.recipes if recipe.data is not None and recipe.data.id == table_id]
        return analyses + [table.name for table in self.tables if table_id in (each.id for each in table.joined)]

    def joinable(self, table: Table) -> list[Table]:
        """The tables that `table` may look up: all but itself and those that rest on it."""
        return [other for other in self.tables if table.id not in (each.id for each in (other, *_joined(other)))]

    def imported(self, table: Table) -> Table:
        """A table that was just read, as it should be given to `with_table` or to a recipe.

        If the document has a table of that file and sheet, this is that table with the fresh rows. One with edits by
        hand or with added rows stays as it is, so that none is lost. Any other table gets a name of its own.
        """
        known = next((old for old in self.tables if _same_source(old, table)), None)
        if known is None:
            return replace(table, name=_free_name(table.name, {each.name for each in self.tables}, "{} ({})"))
        if known.edited or known.files.added:
            return known
        return replace(table, id=known.id, name=known.name, steps=known.steps, settings=known.settings)

    def input_files(self) -> list[Path]:
        """Every file that its tables and networks are read from. No output may replace one."""
        networks = [Path(recipe.nodes_file) for recipe in self.recipes if recipe.nodes_file]
        if not any(table.source for table in self.tables):
            return networks
        from engine.tables.sources import files_of  # not needed for the first plot

        return networks + [path for table in self.tables for path in files_of(table)]

    def _twin(self, table: Table) -> Table | None:
        """The table that a new one only repeats, as when two recipes read one file."""
        if self.table(table.id):
            return None
        return next((old for old in self.tables if _same_source(old, table) and old.key == table.key), None)


def _free_name(name: str, taken: set[str], numbered: str) -> str:
    """A copy of a copy takes the next number, rather than a second one."""
    stem = re.sub(r" (\d\d?|\(\d\d?\))$", "", name)
    stem = stem if stem in taken else name
    names = (name, *(numbered.format(stem, number) for number in range(2, len(taken) + 3)))
    return next(free for free in names if free not in taken)


def _same_source(one: Table, other: Table) -> bool:
    if not (one.source and one.source.path and other.source and other.source.path):
        return False
    # One may name the sheet that the other took unasked.
    same_cells = [each.cells.digest for each in one.contents] == [each.cells.digest for each in other.contents]
    same_sheet = one.source.reading.sheet == other.source.reading.sheet or same_cells
    return same_sheet and one.files.appended == other.files.appended and same_file(one.source.path, other.source.path)


def _joined(table: Table) -> list[Table]:
    """The tables that it looks up, and those that they do."""
    found: dict[str, Table] = {}
    waiting = list(table.joined)
    while waiting:
        if (each := waiting.pop(0)).id not in found:
            found[each.id] = each
            waiting += each.joined
    return list(found.values())


def _linked(tables: dict[str, Table]) -> dict[str, Table]:
    """With every join looking at the present state of its table."""
    linked: dict[str, Table] = {}

    def link(table_id: str, within: tuple[str, ...]) -> Table:
        table = tables[table_id]
        if table_id in within:
            raise InputError(f'"{table.name}" would be looked up in itself. Choose another table to look in.')
        if table_id not in linked:
            present = {each.id: link(each.id, (*within, table_id)) for each in table.joined if each.id in tables}
            if any(present.get(each.id, each) is not each for each in table.joined):
                table = table.with_steps(step.looking_in(present) for step in table.steps)
            linked[table_id] = table
        return linked[table_id]

    return {table_id: link(table_id, ()) for table_id in tables}


def _reading_from(recipe: Recipe, tables: dict[str, Table]) -> Recipe:
    table = recipe.data and tables.get(recipe.data.id, recipe.data)
    return recipe if table is recipe.data else replace(recipe, data=table)


class History:
    """Documents in the order that they were made. Edits in a row with the same `gesture` are one step."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._before: list[Document] = []
        self._after: list[Document] = []
        self._gesture: Hashable = None

    def record(self, document: Document, gesture: Hashable = None) -> None:
        if gesture is None or gesture != self._gesture:
            self._before = [*self._before[1 - MOST_UNDO_STEPS :], self.document]
        self._make_current(document)
        self._gesture = gesture
        self._after = []

    @property
    def can_undo(self) -> bool:
        return bool(self._before)

    @property
    def can_redo(self) -> bool:
        return bool(self._after)

    def undo(self) -> None:
        self._move(self._before, self._after)

    def redo(self) -> None:
        self._move(self._after, self._before)

    def _move(self, source: list[Document], target: list[Document]) -> None:
        if source:
            target.append(self.document)
            self._make_current(source.pop())
            self._gesture = None

    def _make_current(self, document: Document) -> None:
        for old in self.document.tables:
            if all(old is not table for table in document.tables):
                superseded(old.rows)
        self.document = document
