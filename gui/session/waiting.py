"""Slow work that the user waits for, with its progress and a way to cancel it."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QProgressDialog, QWidget

from gui.session.job import Failed, JobQueue, Report
from gui.widgets.basics import label

T = TypeVar("T")
_PATIENCE_MS = 300
_STEPS = 1000


def wait_for(
    window: QWidget, text: str, work: Callable[[Report], T], done: Callable[[T], object], failed: Failed
) -> None:
    """For work that only gives an answer. The dialog appears if that takes a moment."""
    dialog = QProgressDialog(window, minimumDuration=_PATIENCE_MS, maximum=0)
    dialog.setWindowTitle("Priorwise")
    dialog.setModal(True)
    dialog.setLabel(label(text))
    dialog.setValue(0)  # or it would wait four seconds to appear
    jobs = JobQueue(dialog)

    def close() -> None:
        jobs.cancel()
        dialog.reset()
        dialog.deleteLater()

    def advance(share: float) -> None:
        dialog.setMaximum(_STEPS + 1)
        dialog.setValue(round(_STEPS * share))

    jobs.advanced.connect(advance)
    dialog.canceled.connect(close)
    jobs.emptied.connect(close)
    jobs.run_newest(work, done, failed)
