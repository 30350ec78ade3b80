"""The ways in for data: the menu, a paste, and a drop on the window."""

from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow

from engine.tables.table import Files, Table
from gui.session.commands import Commands
from gui.session.job import JobQueue
from gui.session.workspace import Workspace

if TYPE_CHECKING:
    from gui.tables.following import FolderFollower

_NOT_DATA = (".priorwise", ".toml")


def importing() -> ModuleType:
    """Loaded on first use, as the readers and dialogs are not needed for the first plot."""
    return import_module("gui.tables.importing")


def renewing() -> ModuleType:
    return import_module("gui.tables.renewing")


def _files(offered: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in offered.urls() if url.isLocalFile()]


def _holds_data(offered: QMimeData) -> bool:
    return bool(_files(offered)) or (not offered.hasUrls() and any(mark in offered.text().strip() for mark in "\t\n"))


class TableCommands(QObject):
    other_dropped = Signal(object)  # the path of a project or a recipe

    def __init__(self, window: QMainWindow, workspace: Workspace, commands: Commands) -> None:
        super().__init__(window)
        self._window = window
        self._workspace = workspace
        self.jobs = JobQueue(self)
        choose = commands.add("File", "Import data…", self.choose_file, "Ctrl+I", "table-arrow-down")
        choose.setIconText("Import data")
        commands.put_on_toolbar(choose)
        commands.add("File", "Paste a table…", self._paste, "Ctrl+Shift+V", "content-paste")
        self._reload = commands.add("File", "Reload from file", self._reload_table, "F5", "refresh")
        self._add_rows = commands.add(
            "File", "Add rows from a file…", self._add_rows_from_file, "", "table-row-plus-after"
        )
        self._show = commands.add("View", "Table", self._show_table, "Ctrl+T")
        self._show.setCheckable(True)
        window.setAcceptDrops(True)
        window.installEventFilter(self)
        self._may_follow = False
        workspace.changed.connect(self._follow_folders)
        QTimer.singleShot(0, self, self._follow_folders)
        workspace.changed.connect(self._refresh)
        self._refresh()

    def add_exports(self, commands: Commands, copy_figure: QAction) -> None:
        """While a table is showing, Copy table takes the place of Copy figure."""
        copy = commands.add("Edit", "Copy the whole table", self._copy)
        copy.setIcon(copy_figure.icon())
        copy.setIconVisibleInMenu(False)
        copy.setIconText("Copy table")
        commands.put_on_toolbar(copy, "primary")
        export = commands.add("Export", "Table as CSV…", self._export)

        def refresh() -> None:
            copy_figure.setVisible(self._workspace.table is None)
            copy.setVisible(self._workspace.table is not None)
            export.setEnabled(self._table is not None)

        self._workspace.changed.connect(refresh)
        refresh()

    def _copy(self) -> None:
        from gui.tables.exporting import copy_table

        if (table := self._table) is not None:
            copy_table(self._window, self.jobs, table)

    def _export(self) -> None:
        from gui.tables.exporting import export_table

        if (table := self._table) is not None:
            export_table(self._window, self.jobs, table, self._workspace.document.input_files())

    @property
    def _table(self) -> Table | None:
        """The one that is showing, or the selected analysis's, or else the latest."""
        if self._workspace.table is not None:
            return self._workspace.table
        recipe = self._workspace.recipe
        tables = self._workspace.document.tables
        return recipe.data if recipe is not None and recipe.data is not None else tables[-1] if tables else None

    def _refresh(self) -> None:
        table = self._table
        self._show.setChecked(self._workspace.table is not None)
        self._show.setEnabled(table is not None)
        self._add_rows.setEnabled(table is not None)
        self._reload.setEnabled(bool(table and table.source and table.source.path))

    @cached_property
    def follower(self) -> "FolderFollower":
        from gui.tables.following import FolderFollower

        return FolderFollower(self._window, self._workspace)

    def _follow_folders(self) -> None:
        self._may_follow |= any(table.files != Files() for table in self._workspace.document.tables)
        if self._may_follow:
            self.follower.refresh()

    def _add_rows_from_file(self) -> None:
        renewing().add_rows_from_file(self._window, self._workspace, self._table)

    def choose_file(self) -> None:
        importing().choose_file(self._window, self._workspace)

    def import_file(self, path: Path) -> None:
        self._take_files([path])

    def _take_files(self, paths: list[Path]) -> None:
        """One after another."""
        first = paths[0]
        rest = paths[1:]
        if first.suffix.lower() in _NOT_DATA:
            self.other_dropped.emit(first)
            return
        if first.is_dir():
            renewing().import_folder(self._window, self._workspace, first)
            return
        dialog = importing().import_file(self._window, self._workspace, first)
        if rest:
            dialog.confirmed.connect(lambda *_: self._take_files(rest))

    def _take(self, offered: QMimeData) -> None:
        """After the event, since the program that a drop comes from waits for that to end."""
        paths = _files(offered)
        text = offered.text()
        if paths:
            QTimer.singleShot(0, self, lambda: self._take_files(paths))
        else:
            QTimer.singleShot(0, self, lambda: importing().import_text(self._window, self._workspace, text))

    def _paste(self) -> None:
        self._take(QApplication.clipboard().mimeData() or QMimeData())

    def _reload_table(self) -> None:
        renewing().reload_table(self._window, self._workspace, self._table)

    def _show_table(self) -> None:
        """And back again."""
        recipe = self._workspace.recipe
        if self._workspace.table is not None and recipe is not None:
            self._workspace.select(recipe.id)
        elif (table := self._table) is not None:
            self._workspace.show_table(table.id)
        self._refresh()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The window gets a key only if no field or grid in it has taken that."""
        kind = event.type()
        if (
            kind == QEvent.Type.KeyPress
            and isinstance(event, QKeyEvent)
            and event.matches(QKeySequence.StandardKey.Paste)
        ):
            self._paste()
            return True
        if isinstance(event, QDropEvent) and _holds_data(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would delete the cells from their spreadsheet
            event.accept()
            if kind == QEvent.Type.Drop:
                self._take(event.mimeData())
            return True
        return False
