"""Text in a fixed number of lines, which ends in dots if it needs more."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from gui.theme.theme import set_look
from gui.widgets.basics import tip


class ElidedLabel(QLabel):
    """It takes the width that it is given. What is cut off is in its tooltip."""

    def __init__(self, look: str = "", lines: int = 1) -> None:
        super().__init__()
        set_look(self, look)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._lines = lines
        self._whole = ""
        if lines > 1:
            self.setAlignment(Qt.AlignmentFlag.AlignTop)

    def show_text(self, text: str) -> None:
        self._whole = " ".join(text.split())
        self._fit()

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        height = metrics.boundingRect(QRect(), 0, "\n".join("X" * self._lines)).height()
        return QSize(min(super().sizeHint().width(), self.width()), height)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        metrics = self.fontMetrics()
        words = self._whole.split()
        lines: list[str] = []
        while len(lines) < self._lines - 1 and words:
            line = words.pop(0)
            while words and metrics.horizontalAdvance(f"{line} {words[0]}") < self.width():
                line = f"{line} {words.pop(0)}"
            lines.append(line)
        lines.append(" ".join(words))
        shown = [metrics.elidedText(line, Qt.TextElideMode.ElideRight, self.width()) for line in lines]
        self.setText("\n".join(shown).rstrip())
        self.setToolTip("" if shown == lines else tip(self._whole))
