"""Runs exports off the GUI thread, and shows the progress of those that take a while."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QMainWindow, QProgressBar, QWidget

from engine.errors import InputError
from engine.reports.progress import Progress
from gui.widgets.basics import button, column, label, row
from gui.widgets.messages import tell

Result = TypeVar("Result")
_PATIENCE_MS = 400
_MESSAGE_MS = 8000
_STEPS = 1000


class _Cancelled(Exception):
    pass


class ProgressDialog(QDialog):
    """It never takes the keyboard, so work in the window goes on."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self._step, self._bar = label(f"{title}…", wrap=True), QProgressBar(maximum=0, textVisible=False)
        self._bar.setAccessibleName("Progress of the export")
        self.setLayout(column(self._step, self._bar, row(None, button("Cancel", self.reject)), margin=16))
        self.setMinimumWidth(380)

    def advance(self, share: float, step: str) -> None:
        self._step.setText(step)
        self._bar.setMaximum(_STEPS)
        self._bar.setValue(round(share * _STEPS))


class _Job(QObject):
    advanced = Signal(float, str)
    ended = Signal(object, object)  # the result, or else the error

    def __init__(self, work: Callable[[Progress], Any]) -> None:
        super().__init__()
        self.cancelled = False
        self.worker = threading.Thread(target=self._run, args=(work,), name="export")

    def cancel(self) -> None:
        self.cancelled = True

    def _progress(self, share: float, step: str) -> None:
        if self.cancelled:
            raise _Cancelled
        self.advanced.emit(share, step)

    def _run(self, work: Callable[[Progress], Any]) -> None:
        try:
            self.ended.emit(work(self._progress), None)
        except Exception as error:
            self.ended.emit(None, error)


class Jobs(QObject):
    failed = Signal(object)  # an exception that is not the user's doing

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._running: list[_Job] = []
        if app := QCoreApplication.instance():
            app.aboutToQuit.connect(self.finish)

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def say(self, message: str, lasting: bool = False) -> None:
        self._window.statusBar().showMessage(message, 0 if lasting else _MESSAGE_MS)

    def start(
        self,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
        title: str = "",
        ended: Callable[[], object] = lambda: None,
    ) -> None:
        """`done` is called on the GUI thread, and then `ended`, which also follows a failure.

        A job with a `title` shows its progress, and can be cancelled.
        """
        job = _Job(work)
        self._running.append(job)
        dialog = ProgressDialog(self._window, title) if title else None
        if dialog is not None:
            job.advanced.connect(dialog.advance)
            dialog.rejected.connect(job.cancel)
            QTimer.singleShot(_PATIENCE_MS, dialog, lambda: dialog.setVisible(job in self._running))

        def end(result: Any, error: Exception | None) -> None:
            self._running.remove(job)
            job.deleteLater()
            if dialog is not None:
                dialog.hide()
                dialog.deleteLater()
            if error is None:
                done(result)
            else:
                self._report(error)
            ended()

        job.ended.connect(end, Qt.ConnectionType.QueuedConnection)
        job.worker.start()

    def _report(self, error: Exception) -> None:
        self.say("")
        if isinstance(error, InputError):
            tell(self._window, "Nothing was exported", error.message)
        elif not isinstance(error, _Cancelled):
            self.failed.emit(error)

    def finish(self) -> None:
        """Lets the exports under way finish, as their files were asked for."""
        for job in self._running:
            job.worker.join()
