"""Observations of categories, added by a button for each or from a typed list."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy

from engine.analyses.contract.category_counts import Tally
from engine.wording.chances import shortened
from gui.editors.editor import Editor
from gui.widgets.basics import button, column, label, literal, row
from gui.widgets.fields import TextField
from gui.window.workspace import Workspace

_MOST_BUTTONS, _ACROSS, _LATEST = 12, 3, 10


class TallyEditor(Editor[Tally]):
    def __init__(self, workspace: Workspace, given: Tally) -> None:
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
        self._remove = button("Remove last", self._remove_last, look="quiet")
        typed = row(self._typed, button("Add", self._add_typed))
        self.setLayout(column(grid, typed, self._latest, row(None, self._remove), spacing=6))

    def _add_one(self, at: int) -> None:
        self.edit(self.input.add(self.recipe, [self.input.names[at]]))

    def _add_typed(self) -> None:
        if names := self.input.split(self._typed.text()):
            self._typed.show_value(None)
            self.edit(self.input.add(self.recipe, names))

    def _remove_last(self) -> None:
        if (table := self.recipe.table) is not None:
            self.edit(replace(self.recipe, table=table.without_rows([table.rows - 1]) if table.rows > 1 else None))

    def refresh(self) -> None:
        names, table, latest = self.input.names, self.recipe.table, self.input.latest(self.recipe, _LATEST)
        for at, pressed in enumerate(self._buttons):
            pressed.setVisible(at < len(names))
            if at < len(names):
                pressed.setText(literal(shortened(names[at], 10)))
                pressed.setAccessibleName(f"Add one {names[at]}")
        more = "…, " if table is not None and table.rows > _LATEST else ""
        self._latest.setText(f"So far: {more}{', '.join(latest)}." if latest else "Nothing yet.")
        self._remove.setEnabled(bool(latest))


EDITOR = TallyEditor
