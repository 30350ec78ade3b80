"""Scrolls the finding where large text or a small window would squeeze it."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget

_WIDEST_NEED = 380  # pixels that it may ask of the window


class _Content(QWidget):
    def __init__(self, layout: QLayout, least_height: Callable[[int], int]) -> None:
        super().__init__()
        self._least_height = least_height
        self.setLayout(layout)

    def heightForWidth(self, width: int) -> int:
        """Qt would scroll as soon as the plot had less than the height that it prefers."""
        return self._least_height(width)


class Scrolling(QScrollArea):
    def __init__(self, layout: QLayout, least_height: Callable[[int], int]) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._content = _Content(layout, least_height)
        self.setWidget(self._content)

    def minimumSizeHint(self) -> QSize:
        width = min(self._content.minimumSizeHint().width(), _WIDEST_NEED)
        return QSize(width, super().minimumSizeHint().height())
