"""Works out a table's new rows in the background, puts them in the document, and says what changed."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMainWindow, QWidget

from engine.errors import InputError
from engine.tables.table import Table
from gui.session.job import Report
from gui.session.waiting import wait_for
from gui.session.workspace import Workspace
from gui.widgets.messages import tell

Renewed = tuple[Table, str]  # with a sentence on what changed
_MESSAGE_MS = 8000


def replayed(work: Callable[[Report], Renewed], report: Report) -> Renewed:
    """Runs the steps too, which would otherwise be left to the GUI thread."""
    fresh, words = work(report)
    return fresh, f"{words} A step now fails." if fresh.replay.failure else words


def announce(window: QWidget, text: str) -> None:
    if isinstance(window, QMainWindow):
        window.statusBar().showMessage(text, _MESSAGE_MS)


def renew(parent: QWidget, workspace: Workspace, table: Table, work: Callable[[Report], Renewed]) -> None:
    window = parent.window()

    def finish(renewed: Renewed) -> None:
        if table in workspace.document.tables:
            workspace.renew_table(renewed[0])
            announce(window, renewed[1])
        else:
            tell(window, "The table has no new rows", "It was edited while the file was being read. Try again.")

    def refuse(error: InputError) -> None:
        tell(window, "The table has no new rows", f"{error.message}\n\nIts rows here are as they were.")

    wait_for(window, f'Reading "{table.name}"…', partial(replayed, work), finish, refuse)
