"""Starts a new analysis, empty or from an example."""

from PySide6.QtGui import QKeySequence

from engine.contract.recipe import Recipe
from engine.project.examples import starter
from engine.running.sharing import observations_input, with_table
from gui.session.commands import Commands
from gui.session.workspace import Workspace


class NewAnalysis:
    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        self._workspace = workspace
        self._window = commands.toolbar.window()
        action = commands.add("File", "New analysis…", self.offer, QKeySequence.StandardKey.New, "plus")
        action.setIconText("New analysis")
        commands.put_on_toolbar(action)
        commands.add("Help", "Examples…", lambda: self.offer(examples=True))

    def offer(self, *, examples: bool = False) -> None:
        from gui.window.gallery import Gallery  # not needed for the first plot

        gallery = Gallery(self._window, examples)
        gallery.chosen.connect(self._start)
        gallery.open()

    def _start(self, recipe: Recipe) -> None:
        """A question that is asked while a table is showing is about that table. An example keeps its own data."""
        table = self._workspace.table
        is_question = recipe.name == starter(recipe.analysis).name
        if table is not None and is_question and (given := observations_input(recipe)) and given.layouts:
            recipe = with_table(recipe, given, table)
        self._workspace.edit(recipe)
