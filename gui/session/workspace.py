"""The open document and what of it is showing. Every edit goes through here."""

from collections.abc import Hashable, Sequence

from PySide6.QtCore import QObject, Signal

from engine.contract.recipe import Recipe
from engine.mcmc.snapshot import Snapshot
from engine.project.document import Document, History
from engine.project.project import Project
from engine.tables.table import Table


class Workspace(QObject):
    """While a table is showing, the analysis that was showing stays selected, and follows edits to that table."""

    changed = Signal()
    run_kept = Signal()
    typing_ends = Signal()  # what is being typed in a cell must be entered now
    pointed_out = Signal(int, int, str)  # a row and a column of the showing table's result, and what is wrong there
    renewing = Signal(object)  # the document that is about to follow this one, in which a table has new rows
    amending = Signal(object)  # the document that is about to stand in for the present one

    def __init__(self, contents: Project | Document) -> None:
        super().__init__()
        self._begin(contents if isinstance(contents, Project) else Project(contents))

    def _begin(self, project: Project) -> None:
        document = project.document
        self.history = History(document)
        self.gesture: Hashable = None  # of the latest edit
        self._finished = project.finished
        showing = document.find(project.selected) or next(iter(document.recipes), None)
        self._selected = showing.id if showing else None
        self._table_id = document.tables[0].id if document.tables and not showing else None

    def open(self, project: Project) -> None:
        """An empty project comes between, so that nothing is carried over to analyses that have the same ids."""
        for each in (Project(Document()), project):
            self._begin(each)
            self.changed.emit()

    @property
    def project(self) -> Project:
        return Project(self.document, self._selected, self._finished)

    def keep_run(self, recipe: Recipe, run: Snapshot | None) -> None:
        """A finished run is saved with the project, and an undo finds it again."""
        project = self.project.with_run(recipe, run)
        if project.finished is not self._finished and run is not self.project.run_of(recipe):
            self._finished = {key: kept for key, kept in project.finished.items() if self.document.find(key)}
            self.run_kept.emit()

    @property
    def document(self) -> Document:
        return self.history.document

    @property
    def recipe(self) -> Recipe | None:
        return self.document.find(self._selected)

    @property
    def table(self) -> Table | None:
        """The one that is showing in place of the selected analysis."""
        return self.document.table(self._table_id)

    def analyses_of(self, table_id: str) -> list[Recipe]:
        return [recipe for recipe in self.document.recipes if recipe.data is not None and recipe.data.id == table_id]

    def select(self, recipe_id: str) -> None:
        self._show(recipe_id, None)

    def show_table(self, table_id: str) -> None:
        self._show(self._selected, table_id)

    def _show(self, recipe_id: str | None, table_id: str | None) -> None:
        if (recipe_id, table_id) != (self._selected, self._table_id):
            self.typing_ends.emit()
            self._selected = recipe_id
            self._table_id = table_id
            self.gesture = None
            self.changed.emit()

    def point_out(self, table_id: str, row: int, column: int, message: str) -> None:
        self.show_table(table_id)
        self.pointed_out.emit(row, column, message)

    def add_table(self, table: Table) -> None:
        """And shows it. It may be one that the project has, with fresh rows."""
        self._table_id = table.id
        self.renew_table(table)
        self.changed.emit()

    def keep_table(self, table: Table) -> None:
        """Every analysis that uses the table follows, in one step to undo."""
        if table not in self.document.tables:
            self.record(self.document.with_table(table))

    def renew_table(self, table: Table, gesture: Hashable = None) -> None:
        """As `keep_table`, for new rows from a file, after which each analysis says how its answer moved."""
        if table not in self.document.tables:
            document = self.document.with_table(table)
            if self.document.table(table.id) is not None:
                self.renewing.emit(document)
            self.record(document, gesture)

    def edit(self, recipe: Recipe, gesture: Hashable = None) -> None:
        """Replaces the recipe with this id, or adds it, and selects it. One `gesture` is one step to undo."""
        if recipe != self.document.find(recipe.id):
            self._selected = recipe.id
            self._table_id = None
            self.record(self.document.with_recipe(recipe), gesture)

    def amend(self, recipe: Recipe, settled: Recipe) -> None:
        """Puts `settled` in place of `recipe`, unless that was edited since. This is no step to undo."""
        if settled is not recipe and self.document.find(recipe.id) is recipe:
            document = self.document.with_recipe(settled)
            self.amending.emit(document)
            self.history.document = document
            self.changed.emit()

    def record(self, document: Document, gesture: Hashable = None) -> None:
        before = self.document
        self.history.record(document, gesture)
        self._settle(before, gesture)

    def undo(self) -> None:
        before = self.document
        self.history.undo()
        self._reveal(before)

    def redo(self) -> None:
        before = self.document
        self.history.redo()
        self._reveal(before)

    def _reveal(self, before: Document) -> None:
        """Shows what changed, so that an undo is never invisible."""
        recipes = [recipe.id for recipe in self.document.recipes if recipe is not before.find(recipe.id)]
        tables = [table.id for table in self.document.tables if table is not before.table(table.id)]
        if (self._table_id or self._selected) not in (*recipes, *tables):
            restored = [key for key in recipes if before.find(key) is None]
            if tables and not restored:
                self._table_id = tables[0]
            elif recipes:
                self._selected = self._selected if self._selected in recipes else recipes[0]
                self._table_id = None
        self._settle(before, None)

    def _settle(self, before: Document, gesture: Hashable) -> None:
        """Whatever was deleted gives way to its neighbour."""
        document = self.document
        if self.recipe is None:
            self._selected = _neighbour(self._selected, before.recipes, document.recipes)
        if self.table is None:
            self._table_id = None if self._selected else _neighbour(self._table_id, before.tables, document.tables)
        self.gesture = gesture
        self.changed.emit()


def _neighbour(gone: str | None, before: Sequence[Recipe | Table], now: Sequence[Recipe | Table]) -> str | None:
    place = next((at for at, each in enumerate(before) if each.id == gone), 0)
    return now[min(place, len(now) - 1)].id if now else None
