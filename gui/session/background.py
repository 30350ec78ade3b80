"""Reading and writing files without holding up the window."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from engine.errors import InputError

T = TypeVar("T")


class Background(QObject):
    """Jobs run one after another on a worker. Their outcomes are reported on the GUI thread."""

    _ended = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = ThreadPoolExecutor(1, "files")
        self._pending = 0
        self._ended.connect(self._report, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._pending > 0

    def run(self, job: Callable[[], T], done: Callable[[T], object], failed: Callable[[str], object]) -> None:
        self._pending += 1
        self._worker.submit(job).add_done_callback(lambda ended: self._ended.emit(partial(_tell, ended, done, failed)))

    def finish(self) -> None:
        """Waits for the jobs given so far."""
        if self.busy:
            self._worker.submit(lambda: None).result()

    def _report(self, tell: Callable[[], None]) -> None:
        self._pending -= 1
        tell()


def _tell(ended: Future[Any], done: Callable[[Any], object], failed: Callable[[str], object]) -> None:
    error = ended.exception()
    if error is None:
        done(ended.result())
    elif isinstance(error, InputError):
        failed(error.message)
    else:
        failed("Something went wrong in Priorwise.")
        raise error
