"""The pieces of evidence: their names, and whether each was seen."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.analyses.hypotheses.inputs import STATES, EvidenceInput
from engine.analyses.hypotheses.table import MARKED, MOST_EVIDENCE, state_of
from engine.contract.recipe import Recipe
from engine.errors import InputError
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, discard, label, row, show_text
from gui.widgets.fields import ChoiceBox, TextField
from gui.widgets.tab_order import order_tabs

_HINT = "Each piece is a column above. There, give the chance of seeing it under each hypothesis."


class _NameField(TextField):
    def read(self, text: str) -> str:
        return " ".join(text.split())


class _Line(QWidget):
    removed = Signal()

    def __init__(self, number: int) -> None:
        super().__init__()
        self.name, self.state = _NameField(f"Name of evidence {number}"), ChoiceBox("")
        self.remove = button("", self.removed.emit, "close", "quiet")
        self.remove.setToolTip("Remove this evidence")
        self.setLayout(row(self.name, self.state, self.remove, spacing=4))

    def show_piece(self, name: str, state: str, editable: bool) -> None:
        self.name.show_value(name)
        self.name.setReadOnly(not editable)
        self.state.show_choices(STATES, state)
        self.state.setAccessibleName(f"Whether {name} was seen")
        self.remove.setAccessibleName(f"Remove {name}")
        self.remove.setEnabled(editable)


class EvidenceEditor(Editor[EvidenceInput]):
    def __init__(self, workspace: Workspace, given: EvidenceInput) -> None:
        super().__init__(workspace, given)
        self._lines: list[_Line] = []
        self._list = column(spacing=4)
        self._mistake = label(look="wrong", wrap=True)
        self._add = button("Add evidence", self._add_piece, look="quiet")
        self._forget = button("Drop that mark", lambda: self.edit(self.input.marked(self.recipe, {})), look="quiet")
        actions = row(self._add, None, self._forget)
        self.setLayout(column(self._list, self._mistake, actions, label(_HINT, "muted", wrap=True), spacing=4))
        self._forget.hide()

    def _add_piece(self) -> None:
        self.edit(self.input.added(self.recipe))
        self._lines[-1].name.setFocus()
        self._lines[-1].name.selectAll()

    def _change(self, at: int, changed: Callable[[str], Recipe], gesture: object = None) -> None:
        try:
            self._mistake.hide()
            self.edit(changed(self.input.names(self.recipe)[at]), gesture)
        except InputError as error:
            show_text(self._mistake, error.message)

    def _add_line(self) -> None:
        change, line = partial(self._change, len(self._lines)), _Line(len(self._lines) + 1)
        line.name.edited.connect(lambda new, typing: change(lambda old: self._renamed(old, new), typing))
        line.name.editingFinished.connect(self._mistake.hide)
        line.state.chosen.connect(lambda state: change(lambda name: self.input.marked(self.recipe, {name: state})))
        line.removed.connect(lambda: change(lambda name: self.input.removed(self.recipe, name)))
        self._list.addWidget(line)
        self._lines.append(line)
        line.show()
        order_tabs([self._add, line.name, line.state, line.remove, self._add])

    def _renamed(self, old: str, new: str) -> Recipe:
        return self.recipe if new == old else self.input.renamed(self.recipe, old, new)

    def refresh(self) -> None:
        names, editable = self.input.names(self.recipe)[:MOST_EVIDENCE], self.recipe.data is None
        while len(self._lines) > len(names):
            discard(self._lines.pop())
        while len(self._lines) < len(names):
            self._add_line()
        for line, name in zip(self._lines, names, strict=True):
            line.show_piece(name, state_of(self.recipe, name), editable)
        self._add.setEnabled(editable)
        self._mistake.hide()

    def show_error(self, error: InputError | None) -> bool:
        own = error is not None and error.field in [listing.field for listing in MARKED.values()]
        self._forget.setVisible(own)
        return own


EDITOR = EvidenceEditor
