"""Starts a new analysis, empty or from an example."""

from PySide6.QtGui import QKeySequence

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
        gallery.chosen.connect(self._workspace.edit)
        gallery.open()
