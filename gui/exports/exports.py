"""The commands that copy and export. They act only on a result that matches the inputs."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QImage, QKeySequence
from PySide6.QtWidgets import QMainWindow

from engine.analyses.running.live import Reply
from gui.exports.jobs import Jobs
from gui.results.page_view import PageView
from gui.results.results import Results
from gui.theme.icons import icon
from gui.window.commands import Commands
from gui.window.workspace import Workspace

if TYPE_CHECKING:
    from engine.figures.printing.plate import Plate, Style

_MESSAGE_MS = 6000


class Exports(QObject):
    """What each command needs is imported on its first use, to keep it off the way to the first plot."""

    def __init__(
        self, window: QMainWindow, workspace: Workspace, results: Results, commands: Commands, page: PageView
    ) -> None:
        super().__init__(window)
        self._window, self._workspace, self._results, self._page = window, workspace, results, page
        self.jobs = Jobs(window)
        self.jobs.failed.connect(results.failed)
        self.jobs.abandoned.connect(window.statusBar().clearMessage)
        self._copies = 0
        self._add_commands(commands)
        results.changed.connect(self._refresh)
        self._refresh()

    def _add_commands(self, commands: Commands) -> None:
        commands.menus["Edit"].addSeparator()
        self._copy = commands.add("Edit", "Copy figure", self._copy_view, "Ctrl+Shift+C")
        self._copy.setIcon(icon("content-copy", "on_accent"))
        self._copy.setIconVisibleInMenu(False)
        self._copy_table = commands.add("Edit", "Copy table", self._copy_cells)
        commands.put_on_toolbar(self._copy, "primary")
        selection = QAction("Copy", self._page.sheet_view)
        selection.setShortcuts(QKeySequence.StandardKey.Copy)
        selection.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        selection.triggered.connect(lambda: self._copy_cells(selected=True))
        self._page.sheet_view.addActions([selection, self._copy_table])
        self._page.figure_view.addActions([self._copy])
        for view in (self._page.sheet_view, self._page.figure_view):
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    @property
    def _reply(self) -> Reply | None:
        """None also while the chains have no draws yet."""
        reply = self._results.current
        return reply if reply and (reply.finding.sampling is None or reply.finding.method) else None

    def _refresh(self) -> None:
        reply, shown = self._reply, self._results.reply
        figure, sheet = (reply.page.figure, reply.page.sheet) if reply else (None, None)
        only_table = shown is not None and shown.page.sheet is not None and shown.page.figure is None
        self._copy.setIconText("Copy table" if only_table else "Copy figure")
        self._copy.setEnabled(bool(figure or sheet))
        self._copy_table.setEnabled(sheet is not None)

    def _say(self, message: str, lasting: bool = False) -> None:
        self._window.statusBar().showMessage(message, 0 if lasting else _MESSAGE_MS)

    def _copy_view(self) -> None:
        from engine.figures.printing.plate import Style
        from engine.reports.plates import plate_of

        if (reply := self._reply) is not None and reply.page.figure is not None:
            self._copy_plate(plate_of(reply.finding, reply.view, reply.page), Style())
        else:
            self._copy_cells()

    def _copy_plate(self, plate: "Plate", style: "Style") -> None:
        from gui.exports.clipboard import copy_picture

        def draw(_: object) -> tuple[bytes, QImage]:
            from engine.figures.printing.render import render

            png = render(plate, style, "png").data
            return png, QImage.fromData(png)

        def copy(picture: tuple[bytes, QImage]) -> None:
            if number == self._copies:
                copy_picture(*picture)
                self._say("Copied the figure. Paste it into a document or a slide.")

        number = self._copies = self._copies + 1
        self._say("Copying the figure…", lasting=True)
        self.jobs.start(draw, copy)

    def _copy_cells(self, selected: bool = False) -> None:
        from engine.reports.methods import caution
        from gui.exports.clipboard import copy_cells

        if (reply := self._reply) is not None and reply.page.sheet is not None:
            self._copies += 1
            copy_cells(self._page.sheet_view, selected=selected, note=caution(reply.finding))
            self._say("Copied the cells. Paste them into a spreadsheet.")
