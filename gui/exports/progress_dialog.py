"""Shows the progress of an export that takes a while, and lets it be cancelled."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from gui.session.job import JobQueue
from gui.widgets.basics import button, column, label, row

_PATIENCE_MS = 400
_STEPS = 1000


class ProgressDialog(QDialog):
    """It lasts until `queue` is empty. It never takes the keyboard, so work in the window goes on."""

    def __init__(self, parent: QWidget, title: str, queue: JobQueue) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self._step = label(f"{title}…", wrap=True)
        self._bar = QProgressBar(maximum=0, textVisible=False)
        self._bar.setAccessibleName("Progress of the export")
        self.setLayout(column(self._step, self._bar, row(None, button("Cancel", self.reject)), margin=16))
        self.setMinimumWidth(380)
        self._patience = QTimer(self, singleShot=True)
        self._patience.timeout.connect(self.show)
        self._patience.start(_PATIENCE_MS)
        self.rejected.connect(queue.cancel)
        queue.advanced.connect(self._advance)
        queue.emptied.connect(self._end)

    def _advance(self, share: float, step: str) -> None:
        self._step.setText(step)
        self._bar.setMaximum(_STEPS)
        self._bar.setValue(round(share * _STEPS))

    def _end(self) -> None:
        self._patience.stop()
        self.hide()
        self.deleteLater()
