"""Observations of categories, added by a button for each or from a typed list."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy

from engine.analyses.categories.inputs import CategoryButtons
from engine.wording.chances import shortened
from gui.editors.editor import Editor
from gui.editors.latest import LATEST, so_far, without_last
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, label, literal, row
from gui.widgets.fields import TextField

_MOST_BUTTONS, _ACROSS = 12, 3


class TallyEditor(Editor[CategoryButtons]):
    def __init__(self, workspace: Workspace, given: CategoryButtons) -> None:
        super().__init__(workspace, given)
        grid = QGridLayout()
        grid.setSpacing(4)
        self._buttons: list[QPushButton] = []
        for at in range(_MOST_BUTTONS):
            self._buttons.append(pressed := button("", partial(self._add_one, at), "plus"))
            pressed.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(pressed, *divmod(at, _ACROSS))
        self._typed = TextField("Categories to add", "Another, or a list with commas")
        self._typed.setMaxLength(10**7)  # the default would cut a pasted list short
        self._typed.edited.connect(lambda text, _: self._typed.show_value(text))
        self._typed.returnPressed.connect(self._add_typed)
        self._latest = label(look="muted", wrap=True)
        self._remove = button("Remove last", lambda: self.edit(without_last(self.recipe)), look="quiet")
        typed = row(self._typed, button("Add", self._add_typed))
        self.setLayout(column(grid, typed, self._latest, row(None, self._remove), spacing=6))

    def _add_one(self, at: int) -> None:
        self.edit(self.input.add(self.recipe, [self.input.names[at]]))

    def _add_typed(self) -> None:
        if names := self.input.split(self._typed.text()):
            self._typed.show_value(None)
            self.edit(self.input.add(self.recipe, names))

    def refresh(self) -> None:
        names, latest = self.input.names, self.input.latest(self.recipe, LATEST)
        for at, pressed in enumerate(self._buttons):
            pressed.setVisible(at < len(names))
            if at < len(names):
                pressed.setText(literal(shortened(names[at], 10)))
                pressed.setAccessibleName(f"Add one {names[at]}")
        self._latest.setText(so_far(self.recipe, latest))
        self._remove.setEnabled(bool(latest))


EDITOR = TallyEditor
