"""A band of advice above the panes. It covers nothing, so the window can be used while it is there."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QWidget

from gui.session.workspace import Workspace
from gui.theme.theme import set_look
from gui.widgets.basics import button, column, label, row


class Strip(QFrame):
    finished = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        set_look(self, "advice")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._title, self._text = label(look="title"), label(wrap=True)

    def lay_out(self, buttons: Sequence[QPushButton]) -> None:
        layout = row(column(self._title, self._text, spacing=2), *buttons, spacing=8)
        layout.setContentsMargins(14, 8, 10, 8)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        for each in buttons:
            each.setAutoDefault(True)  # outside a dialog, this only makes Enter press it

    def say(self, title: str, text: str) -> None:
        self._title.setText(title)
        self._text.setText(text)
        self.setAccessibleName(title)
        self.setAccessibleDescription(text)

    def finish(self) -> None:
        self.finished.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.finish()
        else:
            super().keyPressEvent(event)


class Welcome(Strip):
    """It leaves once the user has an analysis or a table of their own."""

    def __init__(self, parent: QWidget, workspace: Workspace, choices: Mapping[str, Callable[[], object]]) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._examples = workspace.document
        self.say("Welcome to Priorwise", "This is a working example. Change any number and the answer follows.")
        buttons = [button(text, action) for text, action in choices.items()]
        set_look(buttons[0], "primary")
        self.lay_out([*buttons, button("Skip", self.finish, look="quiet")])
        workspace.changed.connect(self._follow)

    def _follow(self) -> None:
        own_analysis = not all(self._examples.find(recipe.id) for recipe in self._workspace.document.recipes)
        table = self._workspace.table
        if own_analysis or (table is not None and self._examples.table(table.id) is None):
            self.finish()
