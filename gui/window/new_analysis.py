"""Starts a new analysis, empty or from an example."""

from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from engine.analyses.contract.analysis import analysis_named, analysis_names
from engine.project.examples import example, example_names, starter
from gui.theme.icons import icon
from gui.window.commands import Commands
from gui.window.workspace import Workspace


class NewAnalysis:
    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        self._workspace, self._toolbar = workspace, commands.toolbar
        self._action = commands.add("File", "New analysis…", self._offer, QKeySequence.StandardKey.New, "plus")
        self._action.setIconText("New analysis")
        commands.put_on_toolbar(self._action)
        self._menu = QMenu(commands.toolbar)

    def _offer(self) -> None:
        self._menu.clear()
        for name in analysis_names():
            analysis = analysis_named(name)
            start = partial(self._workspace.edit, starter(name))
            self._menu.addAction(icon(analysis.icon, "accent"), analysis.question, start)
        examples = self._menu.addMenu("Examples")
        for recipe in map(example, example_names()):
            examples.addAction(recipe.name, partial(self._workspace.edit, recipe))
        anchor = self._toolbar.widgetForAction(self._action)
        self._menu.popup(anchor.mapToGlobal(anchor.rect().bottomLeft()))
