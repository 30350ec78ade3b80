"""Everything that the user has open, and the steps by which it can be undone."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from engine.contract.recipe import Recipe
from engine.tables.table import Table

MOST_UNDO_STEPS = 1000


@dataclass(frozen=True)
class Document:
    """Inputs only. `tables` holds every table that was brought in, whether or not an analysis uses it now."""

    recipes: tuple[Recipe, ...] = ()
    tables: tuple[Table, ...] = ()

    def find(self, recipe_id: str | None) -> Recipe | None:
        return next((recipe for recipe in self.recipes if recipe.id == recipe_id), None)

    def with_recipe(self, recipe: Recipe) -> "Document":
        """In place of the recipe with its id, or else at the end under a name that no other has."""
        if self.find(recipe.id):
            recipes = tuple(recipe if old.id == recipe.id else old for old in self.recipes)
        else:
            recipes = (*self.recipes, replace(recipe, name=self._free_name(recipe.name)))
        document = replace(self, recipes=recipes)
        known = recipe.data is None or any(table is recipe.data for table in self.tables)
        return document if known or recipe.data is None else document.with_table(recipe.data)

    def without_recipe(self, recipe_id: str) -> "Document":
        return replace(self, recipes=tuple(recipe for recipe in self.recipes if recipe.id != recipe_id))

    def with_table(self, table: Table) -> "Document":
        """In place of the table with its id, in every analysis that uses it, or else at the end."""
        tables = {old.id: old for old in self.tables} | {table.id: table}
        recipes = (
            replace(recipe, data=table) if recipe.data is not None and recipe.data.id == table.id else recipe
            for recipe in self.recipes
        )
        return replace(self, recipes=tuple(recipes), tables=tuple(tables.values()))

    def _free_name(self, name: str) -> str:
        taken = {recipe.name for recipe in self.recipes}
        return next(free for free in (name, *(f"{name} {n}" for n in range(2, len(taken) + 3))) if free not in taken)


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
        self.document = document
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
            self.document = source.pop()
            self._gesture = None
