"""The numbers beside a text, by which messages name its lines and a wrapped line is told from a new one."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from gui.theme.theme import THEME

_GAP = 3  # pixels


class LineNumbers(QWidget):
    def __init__(self, text: QPlainTextEdit) -> None:
        super().__init__(text)
        self._text = text
        text.updateRequest.connect(self._follow)
        text.blockCountChanged.connect(self.place)

    def _follow(self) -> None:
        self.update()

    def place(self) -> None:
        width = self._text.fontMetrics().horizontalAdvance("9" * len(str(self._text.blockCount()))) + _GAP
        if width != self._text.viewportMargins().left():
            self._text.setViewportMargins(width, 0, 0, 0)
        view = self._text.viewport().geometry()
        self.setGeometry(view.left() - width, view.top(), width, view.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text, block = self._text, self._text.firstVisibleBlock()
        with QPainter(self) as painter:
            painter.setFont(text.font())
            painter.setPen(QColor(THEME.colours["muted"]))
            while block.isValid():
                box = text.blockBoundingGeometry(block).translated(text.contentOffset())
                if box.top() > self.height():
                    break
                beside = QRectF(0, box.top(), self.width() - _GAP, box.height())
                painter.drawText(beside, Qt.AlignmentFlag.AlignRight, str(block.blockNumber() + 1))
                block = block.next()
