"""The ways in for someone who is learning. Each part is loaded when it is first asked for."""

from typing import TYPE_CHECKING

from engine.project.help_pages import BASICS, LANGUAGE
from gui.session.remembered import remember_welcome, was_welcomed
from gui.widgets.basics import discard

if TYPE_CHECKING:
    from gui.learning.help_window import HelpWindow
    from gui.learning.strip import Strip
    from gui.window.main_window import MainWindow


class Guidance:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._help: HelpWindow | None = None
        self._strip: Strip | None = None
        commands = window.commands
        self.help_action = commands.add("Help", "Help on this analysis", self._show_help, "F1", "help-circle-outline")
        self.help_action.setIconText("Help")
        commands.put_on_toolbar(self.help_action)
        commands.add("Help", "The model language", lambda: self._open_help(LANGUAGE))
        commands.add("Help", "Take the tour", self._start_tour)

    def welcome(self) -> None:
        """Does nothing if this user has seen it before."""
        if was_welcomed():
            return
        from gui.learning.strip import Welcome

        window = self._window
        choices = {
            "Take the tour": self._start_tour,
            "Start from a question": window.new_analysis.offer,
            "Open my data": window.tables.choose_file,
        }
        self._show_strip(Welcome(window, window.workspace, choices))
        remember_welcome()

    def _start_tour(self) -> None:
        from gui.window.tour import Tour

        self._window.presenting.end()
        if (recipe := self._window.workspace.recipe) is not None:  # a table may be showing in its place
            self._window.workspace.select(recipe.id)
        self._show_strip(tour := Tour(self._window))
        tour.start()

    def _show_strip(self, strip: "Strip") -> None:
        if self._strip is not None:
            self._strip.finish()
        self._strip = strip
        strip.finished.connect(self._drop_strip)
        self._window.above_panes.addWidget(strip)
        strip.show()

    def _drop_strip(self) -> None:
        if self._strip is not None:
            discard(self._strip)
        self._strip = None

    def _show_help(self) -> None:
        workspace = self._window.workspace
        recipe = None if workspace.table else workspace.recipe
        self._open_help(recipe.analysis if recipe else BASICS)

    def _open_help(self, page: str) -> None:
        from gui.learning.help_window import HelpWindow

        self._help = self._help or HelpWindow(self._window)
        self._help.open_at(page)
