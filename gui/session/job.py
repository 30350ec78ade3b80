"""Long work on tables, done off the GUI thread."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, Future
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from engine.errors import InputError
from engine.tables.contents import Contents
from engine.tables.grid import Progress
from engine.tables.survey import survey, surveyed

_POLL_MS = 20
_QUICK_CELLS = 5_000  # surveyed in less time than a frame takes


def _run(work: Callable[[Progress], Any], future: Future[Any], shares: list[float]) -> None:
    """Touches no Qt object, so it may outlive the window. It stops at its next report once that is closed."""

    def report(share: float) -> None:
        if future.cancelled() or not threading.main_thread().is_alive():
            raise CancelledError
        shares[0] = share

    settle: Callable[[Any], None]
    try:
        outcome, settle = work(report), future.set_result
    except Exception as error:
        outcome, settle = error, future.set_exception
    if future.set_running_or_notify_cancel():
        settle(outcome)


class Job(QObject):
    """One piece of work at a time: starting another cancels the last, whose result then never arrives."""

    advanced = Signal(float)
    finished = Signal(object)
    refused = Signal(object)  # an InputError

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._future: Future[Any] = Future()
        self._shares = [0.0]
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)

    @property
    def running(self) -> bool:
        return self._timer.isActive()

    def start(self, work: Callable[[Progress], Any]) -> None:
        self.cancel()
        self._future, self._shares = Future(), [0.0]
        threading.Thread(target=_run, args=(work, self._future, self._shares), name="tables").start()
        self._timer.start()

    def cancel(self) -> None:
        self._future.cancel()
        self._timer.stop()

    def _poll(self) -> None:
        if not self._future.done():
            self.advanced.emit(self._shares[0])
            return
        self._timer.stop()
        future, self._future = self._future, Future()
        if isinstance(error := future.exception(), InputError):
            self.refused.emit(error)
        else:
            self.finished.emit(future.result())


class Surveyor(Job):
    """Has columns surveyed: short ones at once, and long ones by the time that `finished` is emitted."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: list[Contents] = []

    def look_at(self, columns: Iterable[Contents]) -> None:
        waiting = [contents for contents in columns if surveyed(contents) is None]
        if sum(len(contents.cells) + 20 for contents in waiting) <= _QUICK_CELLS:
            _survey_all(waiting, lambda share: None)
        elif not (self.running and set(waiting) <= set(self._waiting)):
            self._waiting = waiting
            self.start(lambda progress: _survey_all(waiting, progress))


def _survey_all(columns: list[Contents], progress: Progress) -> None:
    for done, contents in enumerate(columns):
        progress(done / len(columns))
        survey(contents)
