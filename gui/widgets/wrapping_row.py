"""A row of controls that takes further lines where one is too short."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QWidget

_SPACING = 8


class WrappingRow(QWidget):
    """On each line, `leading` controls keep to the left and `trailing` ones to the right."""

    def __init__(self, leading: Sequence[QWidget], trailing: Sequence[QWidget]) -> None:
        super().__init__()
        self._leading = leading
        self._trailing = list(trailing)
        for part in (*leading, *trailing):
            part.setParent(self)

    def insert_before(self, later: QWidget, part: QWidget) -> None:
        self._trailing.insert(self._trailing.index(later), part)
        part.setParent(self)
        part.stackUnder(later)  # which is also the order of Tab

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize, QEvent.Type.Show):
            self.arrange()
        return super().event(event)

    def _lines(self) -> list[list[QWidget]]:
        lines: list[list[QWidget]] = []
        room = 0
        for part in (*self._leading, *self._trailing):
            if part.isHidden():
                continue
            if part.sizeHint().width() > room:
                lines.append([])
                room = self.width()
            lines[-1].append(part)
            room -= part.sizeHint().width() + _SPACING
        return lines

    def arrange(self) -> None:
        top = 0
        for line in self._lines():
            height = max(part.sizeHint().height() for part in line)
            widths = [min(part.sizeHint().width(), self.width()) for part in line]
            spare = self.width() - sum(widths) - _SPACING * (len(line) - 1)
            left = 0
            for part, width in zip(line, widths, strict=True):
                part.setGeometry(left + (spare if part in self._trailing else 0), top, width, height)
                left += width + _SPACING
            top += height
        self.setFixedHeight(top)
