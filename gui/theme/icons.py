"""Icons from the Material Design set. They stay blank until the first plot is up, as their font is slow to load."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtWidgets import QApplication

from gui.theme.theme import THEME


class _Glyph(QIconEngine):
    """Takes its colour from the theme each time that it is painted."""

    shown = False

    def __init__(self, name: str, colour: str) -> None:
        super().__init__()
        self._name, self._colour = name, colour

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        if _Glyph.shown:
            import qtawesome

            colour = THEME.colours["disabled" if mode == QIcon.Mode.Disabled else self._colour]
            qtawesome.icon(f"mdi6.{self._name}", color=colour).paint(painter, rect)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return pixmap

    def clone(self) -> QIconEngine:
        return _Glyph(self._name, self._colour)


def icon(name: str, colour: str = "muted") -> QIcon:
    return QIcon(_Glyph(name, colour))


def show_icons() -> None:
    _Glyph.shown = True
    for window in QApplication.topLevelWidgets():
        window.update()
