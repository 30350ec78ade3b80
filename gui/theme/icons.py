"""Icons from the Material Design set. They stay blank until the first plot is up, so that it need not wait for them."""

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtWidgets import QApplication

from gui.theme.glyphs import outline
from gui.theme.theme import THEME

_FILLED = 7 / 8  # of the height that an icon is given


class _Glyph(QIconEngine):
    """Takes its colour from the theme each time that it is painted."""

    shown = False

    def __init__(self, name: str, colour: str) -> None:
        super().__init__()
        self._name, self._colour = name, colour

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        if _Glyph.shown:
            colour = THEME.colours["disabled" if mode == QIcon.Mode.Disabled else self._colour]
            side = round(_FILLED * rect.height())
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(QRectF(rect).center())
            painter.scale(side, side)
            painter.fillPath(outline(self._name), QColor(colour))
            painter.restore()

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
