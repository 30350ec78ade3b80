"""Finds out what columns hold, without holding up the window."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QObject, Signal

from engine.tables.contents import Contents
from engine.tables.grid import Progress
from engine.tables.survey import survey, surveyed
from gui.session.job import JobQueue

_QUICK_CELLS = 5_000  # surveyed in less time than a frame takes
_CELLS_PER_COLUMN = 20  # what starting on a column costs


class Surveyor(JobQueue):
    """Has columns surveyed: short ones at once, and long ones by the time that `finished` is emitted."""

    finished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: list[Contents] = []

    def look_at(self, columns: Iterable[Contents]) -> None:
        waiting = [contents for contents in columns if surveyed(contents) is None]
        if sum(len(contents.cells) + _CELLS_PER_COLUMN for contents in waiting) <= _QUICK_CELLS:
            _survey_all(waiting, lambda share: None)
        elif not (self.busy and set(waiting) <= set(self._waiting)):
            self._waiting = waiting
            # A survey refuses no input. After a fault, `finished` would only have it asked for again.
            self.run_newest(partial(_survey_all, waiting), lambda _: self.finished.emit(), lambda _: None)


def _survey_all(columns: list[Contents], progress: Progress) -> None:
    for done, contents in enumerate(columns):
        progress(done / len(columns))
        survey(contents)
