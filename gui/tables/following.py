"""Watches the folders that tables follow, and reads a table again when its files change."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer
from PySide6.QtWidgets import QWidget

from engine.errors import InputError
from engine.tables.sources import files_of, followed_folders
from engine.tables.table import Table
from gui.session.job import JobQueue
from gui.session.workspace import Workspace
from gui.tables.renewal import Renewed, announce, replayed
from gui.tables.renewing import read_again

_QUIET_MS = 1000  # for which the files must stay as they are, since one that is being copied is not yet whole
Listing = frozenset[tuple[Path, int, int]]  # each file, with its size and the time of its last change


def _listing(table: Table) -> Listing:
    """Empty if the folder cannot be listed just now."""
    try:
        return frozenset(
            (path, path.stat().st_size, path.stat().st_mtime_ns) for path in files_of(table) if path.exists()
        )
    except (OSError, InputError):
        return frozenset()


class FolderFollower(QObject):
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self._window = window
        self._workspace = workspace
        self.jobs = JobQueue(self)
        self._read: dict[str, Listing | None] = {}  # by table; None for one that was saved, and may have missed files
        self._seen: dict[str, Listing] = {}
        self._watcher = QFileSystemWatcher(self)
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._quiet.timeout.connect(self._look)
        self._watcher.directoryChanged.connect(lambda _: self._quiet.start())

    def _followers(self) -> list[Table]:
        return [table for table in self._workspace.document.tables if followed_folders(table)]

    def refresh(self) -> None:
        tables = self._followers()
        folders = {str(folder) for table in tables for folder in followed_folders(table)}
        watched = set(self._watcher.directories())
        for folder in watched - folders:
            self._watcher.removePath(folder)
        for folder in folders - watched:
            if Path(folder).is_dir():
                self._watcher.addPath(folder)
        history = self._workspace.history
        just_opened = not (history.can_undo or history.can_redo)
        self._read = {table.id: self._read[table.id] for table in tables if table.id in self._read}
        for table in tables:
            if table.id not in self._read:
                self._read[table.id] = None if just_opened else _listing(table)
                self._quiet.start()

    def _look(self) -> None:
        for table in self._followers():
            listing = _listing(table)
            if listing == self._read.get(table.id):
                continue
            if self.jobs.busy or listing != self._seen.get(table.id):
                self._seen[table.id] = listing
                self._quiet.start()
            else:
                self._read_again(table, listing)

    def _read_again(self, table: Table, listing: Listing) -> None:
        changed = self._read.get(table.id) is not None
        self._read[table.id] = listing
        if not table.edited:
            work = partial(replayed, partial(read_again, table))
            self.jobs.run_newest(work, partial(self._finish, table), partial(self._refuse, table))
        elif changed:
            announce(self._window, f'The folder of "{table.name}" has changed. Read again would discard your edits.')

    def _finish(self, table: Table, renewed: Renewed) -> None:
        fresh, words = renewed
        if table not in self._workspace.document.tables:  # it was edited meanwhile
            self._read[table.id] = frozenset()
            self._quiet.start()
        elif fresh.key != table.key:
            self._workspace.renew_table(fresh)
            announce(self._window, words)

    def _refuse(self, table: Table, error: InputError) -> None:
        """With no dialog, since the user asked for nothing just now."""
        announce(self._window, f'"{table.name}" has no new rows. {error.message}')
