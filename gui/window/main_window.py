"""Puts the parts of the window together."""

from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMessageBox, QSplitter

from engine import VERSION
from engine.errors import InputError
from engine.project.document import Document
from gui.editors.cards import InputCards
from gui.results.pane import ResultPane
from gui.results.results import Results
from gui.tables.commands import TableCommands
from gui.theme.theme import THEME
from gui.widgets.basics import label
from gui.window.commands import Commands
from gui.window.faults import FaultReporter
from gui.window.new_analysis import NewAnalysis
from gui.window.sidebar import Sidebar
from gui.window.status import status_of
from gui.window.workspace import Workspace


class MainWindow(QMainWindow):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.workspace = Workspace(document)
        self.results = Results(self.workspace)
        self.results.refresh()  # the first answer is worked out while the widgets are being made
        self.faults, self.commands = FaultReporter(self), Commands(self)
        self._new_analysis = NewAnalysis(self.workspace, self.commands)
        self.tables = TableCommands(self, self.workspace, self.commands)
        self.sidebar = Sidebar(self.workspace, self.commands)
        self.cards, self.pane = InputCards(self.workspace), ResultPane(self.workspace, self.results)
        self._add_commands()
        self._lay_out()
        self.workspace.changed.connect(self._show_document)
        self.results.changed.connect(self._show_result)
        self.results.failed.connect(self.faults.report)
        self._show_document()

    def _lay_out(self) -> None:
        self.splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        for part in (self.sidebar, self.cards, self.pane):
            self.splitter.addWidget(part)
        self.splitter.setStretchFactor(2, 1)
        self.splitter.setSizes([185, self.cards.minimumWidth() + 10, 800])
        self.setCentralWidget(self.splitter)
        self.status = label(look="muted")
        self.status.setIndent(6)
        self.statusBar().addWidget(self.status, 1)
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)))

    def _add_commands(self) -> None:
        commands, keys = self.commands, QKeySequence.StandardKey
        self._undo = commands.add("Edit", "Undo", self.workspace.undo, keys.Undo, "undo")
        self._redo = commands.add("Edit", "Redo", self.workspace.redo, keys.Redo, "redo")
        for action in (self._undo, self._redo):
            commands.put_on_toolbar(action)
        for text, name in (("Light theme", "light"), ("Dark theme", "dark"), ("Follow the system", None)):
            commands.add("View", text, partial(THEME.apply, name))
        about = f"Priorwise {VERSION}\n\nState a prior, add observations, and watch the posterior move."
        commands.add("Help", "About Priorwise", partial(QMessageBox.about, self, "About Priorwise", about))
        commands.menus["File"].addSeparator()
        commands.add("File", "Quit", self.close, "Ctrl+Q")

    def _show_document(self) -> None:
        recipe, history = self.workspace.recipe, self.workspace.history
        self.setWindowTitle(f"{recipe.name} – Priorwise" if recipe else "Priorwise")
        self._undo.setEnabled(history.can_undo)
        self._redo.setEnabled(history.can_redo)
        self.sidebar.refresh()
        self.cards.refresh()
        self.results.refresh()

    def _show_result(self) -> None:
        error, reply = self.results.error, self.results.current
        self.cards.show_error(error if isinstance(error, InputError) else None)
        if reply is not None:
            self.cards.show_reply(reply)
        if reply is not None or error is not None or self.workspace.recipe is None:
            self.status.setText(status_of(reply.finding) if reply else "")
        self.pane.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.results.shut_down()
