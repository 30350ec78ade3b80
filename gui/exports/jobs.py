"""The exports that are under way, and what the window says about them."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMainWindow

from engine.errors import InputError
from engine.reports.progress import Progress
from gui.session.job import JobQueue
from gui.widgets.messages import tell

Result = TypeVar("Result")
_MESSAGE_MS = 8000


class ExportJobs(QObject):
    """Copies, previews and each file have a queue of their own, so that none waits for a long report."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self.copies = JobQueue(self)
        self.previews = JobQueue(self)

    @property
    def busy(self) -> bool:
        return any(queue.busy for queue in self.findChildren(JobQueue))

    def say(self, message: str, lasting: bool = False) -> None:
        self._window.statusBar().showMessage(message, 0 if lasting else _MESSAGE_MS)

    def save(self, write: Callable[[Progress], Result], done: Callable[[Result], object], title: str) -> None:
        from gui.exports.progress_dialog import ProgressDialog  # not needed for the first plot

        queue = JobQueue(self)
        dialog = ProgressDialog(self._window, title, queue)
        dialog.destroyed.connect(queue.deleteLater)
        queue.run(write, done, self.refuse)

    def refuse(self, error: InputError) -> None:
        self.say("")
        tell(self._window, "Nothing was exported", error.message)
