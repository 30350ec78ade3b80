"""macOS hands over a double-clicked file as an event, where other desktops put it on the command line."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, QObject
from PySide6.QtGui import QFileOpenEvent


class OpenedFiles(QObject):
    """It sees every event of the app, so it is used only where it is needed."""

    def __init__(self, app: QCoreApplication, owner: QObject, open_file: Callable[[Path], None]) -> None:
        super().__init__(owner)
        self._open_file = open_file
        app.installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self._open_file(Path(event.file()))
            return True
        return False
