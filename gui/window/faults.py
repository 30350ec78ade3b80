"""What happens on an error that is not the user's doing: it is logged and shown, and work goes on."""

import logging
import platform
import sys
import threading
import traceback
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget

from engine import VERSION
from engine.project.folders import own_folder
from gui.widgets.basics import button, column, label, row

_LOG = logging.getLogger("priorwise")


def _log(details: str) -> Path | None:
    """Returns the log's path, or None if it cannot be written."""
    from logging.handlers import RotatingFileHandler  # not needed for the first plot

    try:
        path = own_folder() / "priorwise.log"
        path.parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(path, maxBytes=1_000_000, backupCount=1, encoding="utf-8")
    except OSError:
        return None
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    _LOG.addHandler(handler)
    _LOG.error(details)
    _LOG.removeHandler(handler)
    handler.close()
    return path


class FaultDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Something went wrong")
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.details = QPlainTextEdit(readOnly=True)
        self.details.setAccessibleName("Details of the error")
        self.logged = label(look="muted", wrap=True)
        message = label("Priorwise could not finish that step. Your inputs are safe, and you can go on.", wrap=True)
        copy = button("Copy details", lambda: QApplication.clipboard().setText(self.details.toPlainText()))
        buttons = row(copy, None, button("Close", self.accept, look="primary"))
        self.setLayout(column(message, self.details, self.logged, buttons, margin=16))
        self.resize(560, 320)


class FaultReporter(QObject):
    """`report` may be called on any thread. Faults in a row share one dialog, which never blocks the window."""

    _reported = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._dialog: FaultDialog | None = None
        self._reported.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def catch_everything(self) -> None:
        sys.excepthook = lambda _kind, error, _trace: self.report(error)
        threading.excepthook = lambda failure: self.report(failure.exc_value)

    def report(self, error: BaseException | None) -> None:
        about = f"Priorwise {VERSION}, Python {platform.python_version()}, {platform.platform()}"
        self._reported.emit(f"{about}\n{''.join(traceback.format_exception(error))}")

    def _show(self, details: str) -> None:
        self._dialog = dialog = self._dialog or FaultDialog(self._window)
        if not (dialog.isVisible() and dialog.details.toPlainText() == details):
            path = _log(details)
            dialog.logged.setText(f"This is also recorded in {path}" if path else "")
            dialog.details.setPlainText(details)
            dialog.show()
