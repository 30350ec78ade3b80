"""Keeps every command of the toolbar in view in a narrow window."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QToolBar, QToolButton

from gui.theme.theme import THEME


class ToolbarFit(QObject):
    """Plain buttons give up their words, from the last to the first. Qt would hide the main ones, at the right."""

    def __init__(self, toolbar: QToolBar) -> None:
        super().__init__(toolbar)
        self._toolbar = toolbar
        toolbar.installEventFilter(self)
        THEME.zoomed.connect(self._fit)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit()
        return False

    def _fit(self) -> None:
        toolbar = self._toolbar
        widgets = map(toolbar.widgetForAction, toolbar.actions())
        plain = [each for each in widgets if isinstance(each, QToolButton) and not each.property("look")]
        for button in plain:
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        while plain and toolbar.sizeHint().width() > toolbar.width():
            plain.pop().setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
