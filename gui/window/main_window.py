"""Puts the parts of the window together."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMessageBox, QSplitter, QStyle

from engine import VERSION
from engine.errors import IncompleteError, InputError
from engine.project.document import Document
from engine.project.origin import Origin
from engine.project.project import Project
from engine.running.asking import UnansweredError
from gui.editors.cards import InputCards
from gui.exports.exports import Exports
from gui.project.autosave import Autosave
from gui.project.file_menu import FileMenu
from gui.project.saving import Saving
from gui.results.pane import ResultPane
from gui.session.commands import Commands
from gui.session.remembered import remember_layout, restore_layout
from gui.session.results import Results
from gui.session.workspace import Workspace
from gui.tables.commands import TableCommands
from gui.theme.theme import THEME, set_look
from gui.widgets.basics import column, holder, label, tip
from gui.window.appearance import add_theme_commands, add_zoom_commands
from gui.window.faults import FaultReporter
from gui.window.guidance import Guidance
from gui.window.new_analysis import NewAnalysis
from gui.window.presenting import PresentationMode
from gui.window.sidebar import Sidebar
from gui.window.stage import CentralArea
from gui.window.status import method_of, status_of
from gui.window.toolbar_fit import ToolbarFit


class MainWindow(QMainWindow):
    def __init__(self, contents: Project | Document, origin: Origin | None = None) -> None:
        super().__init__()
        self._resumed = False
        self._may_close = False
        self.workspace = Workspace(contents)
        self.results = Results(self.workspace)
        self.results.refresh()  # the first answer is worked out while the widgets are being made
        self.faults = FaultReporter(self)
        self.commands = Commands(self)
        self.new_analysis = NewAnalysis(self.workspace, self.commands)
        self.tables = TableCommands(self, self.workspace, self.commands)
        self.saving = Saving(self, self.workspace, origin)
        self.files = FileMenu(self, self.workspace, self.commands, self.saving, self.tables.import_file)
        self.autosave = Autosave(self, self.workspace, self.saving)
        self.sidebar = Sidebar(self.workspace, self.commands, self.tables.choose_file, self.new_analysis.offer)
        self.cards = InputCards(self.workspace)
        self.pane = ResultPane(self.workspace, self.results)
        self.stage = CentralArea(self.workspace, self.results, self.cards, self.pane)
        self.above_panes = column()
        self._add_commands()
        self.exports = Exports(self, self.workspace, self.results, self.saving, self.commands, self.pane.page)
        self.tables.add_exports(self.commands, self.exports.copy_action)
        self._lay_out()
        self.workspace.changed.connect(self._show_document)
        self.results.changed.connect(self._show_result)
        self.stage.status_changed.connect(self._show_status)
        self.results.failed.connect(self.faults.report)
        self.tables.other_dropped.connect(self.files.open)
        self.saving.changed.connect(self._show_saving)
        self.autosave.changed.connect(self._show_saving)
        THEME.zoomed.connect(self._follow_zoom)
        self._show_document()
        self._show_saving()

    def resume(self) -> None:
        """Makes this the user's own window, which remembers its layout and autosaves. A screenshot's does neither."""
        self._resumed = True
        restore_layout(self, self.splitter)
        self.autosave.start()

    def _lay_out(self) -> None:
        ToolbarFit(self.commands.toolbar)
        self.splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        for part in (self.sidebar, self.stage.left, self.stage.right):
            self.splitter.addWidget(part)
        self.splitter.setStretchFactor(2, 1)
        self.splitter.setSizes([185, self.cards.minimumWidth() + 10, 800])
        self.setCentralWidget(holder(whole := column(self.above_panes, self.splitter, spacing=0)))
        whole.setStretchFactor(self.splitter, 1)
        self.status = label(look="muted")
        self.status.setIndent(6)
        self.status.setMinimumWidth(1)  # a long line must not widen the window
        self.statusBar().addWidget(self.status, 1)
        # Qt hides it behind a message too, but shows it again when the bar is restyled, on top of the message.
        self.statusBar().messageChanged.connect(lambda message: self.status.setVisible(not message))
        self.saved_status = label(look="muted")
        self.statusBar().addPermanentWidget(self.saved_status)
        title_bar = QSize(0, self.style().pixelMetric(QStyle.PixelMetric.PM_TitleBarHeight))
        self.resize((self.screen().availableSize() - title_bar).boundedTo(QSize(1440, 900)))

    def _add_commands(self) -> None:
        commands = self.commands
        keys = QKeySequence.StandardKey
        self._undo = commands.add("Edit", "Undo", self.workspace.undo, keys.Undo, "undo")
        self._redo = commands.add("Edit", "Redo", self.workspace.redo, keys.Redo, "redo")
        for action in (self._undo, self._redo):
            commands.put_on_toolbar(action)
        commands.add("View", "Next tab", partial(self.pane.tabs.step, 1), "Ctrl+PgDown")
        commands.add("View", "Previous tab", partial(self.pane.tabs.step, -1), "Ctrl+PgUp")
        folded = (commands.toolbar, self.sidebar, self.stage.left)
        self.presenting = PresentationMode(self.workspace, commands, self.above_panes, folded, self.pane.tabs.bar)
        for add_commands in (add_zoom_commands, add_theme_commands):
            commands.menus["View"].addSeparator()
            add_commands(self, commands)
        self.guidance = Guidance(self)
        about = f"Priorwise {VERSION}\n\nState a prior, add observations, and watch the posterior move."
        commands.add("Help", "About Priorwise", partial(QMessageBox.about, self, "About Priorwise", about))
        commands.menus["File"].addSeparator()
        commands.add("File", "Recover unsaved work…", partial(self.autosave.offer_recovery, asked=True))
        commands.add("File", "Quit", self.close, "Ctrl+Q")

    def _show_document(self) -> None:
        history = self.workspace.history
        self._undo.setEnabled(history.can_undo)
        self._redo.setEnabled(history.can_redo)
        self.sidebar.refresh()
        self.cards.refresh()
        self.stage.refresh()
        self.results.refresh()

    def _show_result(self) -> None:
        error = self.results.error
        reply = self.results.current
        if isinstance(error, UnansweredError | IncompleteError):  # nothing is wrong: the pane asks the question
            error = None
        self.cards.show_error(error if isinstance(error, InputError) else None)
        if reply is not None:
            self.cards.show_reply(reply)
        self._show_status()
        self.pane.refresh()

    def _follow_zoom(self) -> None:
        self.cards.rebuild()
        self.pane.rebuild()
        self._show_result()

    def _show_status(self) -> None:
        reply = self.results.current
        if self.workspace.table is not None:
            self.status.setText(self.stage.table_page.status)
            self.status.setToolTip("")
        elif reply is not None or self.results.error is not None or self.workspace.recipe is None:
            self.status.setText(status_of(reply.finding, reply.request.recipe) if reply else "")
            self.status.setToolTip(tip(method_of(reply.finding)) if reply else "")

    def _show_saving(self) -> None:
        trouble = self.autosave.trouble
        self.setWindowTitle(f"{self.saving.name}[*] – Priorwise")
        self.setWindowModified(self.saving.modified)
        self.saved_status.setText("Autosave is failing, so save your work" if trouble else self.saving.status)
        self.saved_status.setToolTip(tip(trouble))
        set_look(self.saved_status, "wrong" if trouble else "muted")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.presenting.end()
        super().keyPressEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close and (self.saving.modified or self.saving.jobs.busy):
            event.ignore()
            self.saving.before_leaving(self._close_anyway)
            return
        if self._resumed:
            remember_layout(self, self.splitter)
        self.autosave.stop()
        self.results.shut_down()

    def _close_anyway(self) -> None:
        self._may_close = True
        self.close()
