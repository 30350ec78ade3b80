"""The open document and the selected analysis. Every edit goes through here."""

from collections.abc import Hashable

from PySide6.QtCore import QObject, Signal

from engine.contract.recipe import Recipe
from engine.mcmc.snapshot import Snapshot
from engine.project.document import Document, History
from engine.project.project import Project


class Workspace(QObject):
    changed = Signal()
    run_kept = Signal()
    save_asked = Signal()  # by a window that has no File menu of its own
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

    def select(self, recipe_id: str) -> None:
        if recipe_id != self._selected:
            self._selected = recipe_id
            self.gesture = None
            self.changed.emit()

    def edit(self, recipe: Recipe, gesture: Hashable = None) -> None:
        """Replaces the recipe with this id, or adds it, and selects it. One `gesture` is one step to undo."""
        if recipe != self.document.find(recipe.id):
            self._selected = recipe.id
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
        """Selects the analysis that changed, so that an undo is never invisible."""
        changed = [recipe.id for recipe in self.document.recipes if recipe is not before.find(recipe.id)]
        if changed and self._selected not in changed:
            self._selected = changed[0]
        self._settle(before, None)

    def _settle(self, before: Document, gesture: Hashable) -> None:
        recipes = self.document.recipes
        if self.recipe is None:
            place = next((at for at, recipe in enumerate(before.recipes) if recipe.id == self._selected), 0)
            self._selected = recipes[min(place, len(recipes) - 1)].id if recipes else None
        self.gesture = gesture
        self.changed.emit()
