"""The menus and the toolbar, to which each part of the window adds its own commands."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QToolBar, QWidget

from gui.theme.icons import icon
from gui.theme.theme import set_look

_MENUS = {
    "File": "&File",
    "Edit": "&Edit",
    "Analysis": "&Analysis",
    "Export": "E&xport",
    "View": "&View",
    "Help": "&Help",
}
Keys = str | QKeySequence.StandardKey


def new_action(owner: QWidget, text: str, run: Callable[[], object], keys: Keys = "", glyph: str = "") -> QAction:
    action = QAction(text, owner)
    action.triggered.connect(lambda: run())
    action.setShortcuts([QKeySequence(keys)] if isinstance(keys, str) else QKeySequence.keyBindings(keys))
    if glyph:
        action.setIcon(icon(glyph))
    return action


def add_toolbar(window: QMainWindow, title: str) -> QToolBar:
    toolbar = window.addToolBar(title)
    toolbar.setMovable(False)
    toolbar.setIconSize(QSize(18, 18))
    toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    toolbar.toggleViewAction().setVisible(False)
    return toolbar


class Commands:
    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self.menus = {name: window.menuBar().addMenu(title) for name, title in _MENUS.items()}
        self.toolbar = add_toolbar(window, "Main")
        self.toolbar.setObjectName("toolbar")
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self._gap = self.toolbar.addWidget(gap)

    def add(self, menu: str, text: str, run: Callable[[], object], keys: Keys = "", glyph: str = "") -> QAction:
        action = new_action(self._window, text, run, keys, glyph)
        self.menus[menu].addAction(action)
        return action

    def put_on_toolbar(self, action: QAction, look: str = "") -> None:
        """Commands with a `look`, "outlined" or "primary", stand at the right."""
        if look:
            self.toolbar.addAction(action)
        else:
            self.toolbar.insertAction(self._gap, action)
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{action.iconText()} ({keys})" if keys else action.iconText())
        set_look(self.toolbar.widgetForAction(action), look)
