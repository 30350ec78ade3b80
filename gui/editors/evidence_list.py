"""The pieces of evidence: their names, and whether each was seen."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.analyses.hypotheses.inputs import STATES, EvidenceInput
from engine.analyses.hypotheses.sources import SAME_SOURCE
from engine.analyses.hypotheses.table import MARKED, MOST_EVIDENCE, state_of
from engine.contract.recipe import Recipe
from engine.errors import InputError
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, discard, label, row, show_text
from gui.widgets.fields import ChoiceBox, TextField
from gui.widgets.several import SeveralBox
from gui.widgets.tab_order import order_tabs

_HINT = "Each has a column above, for the chance of seeing it if that hypothesis is true."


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


class _SharedSources(QWidget):
    """A list to tick for each source, and one more while two pieces are left to share another."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._groups: list[list[str]] = []
        self._boxes: list[SeveralBox] = []
        self._layout = column(label("These come from one source, so count once", wrap=True), spacing=4)
        self._layout.setContentsMargins(0, 6, 0, 0)
        self.setLayout(self._layout)

    def _choose(self, place: int, names: list[str]) -> None:
        self.edited.emit([*self._groups[:place], names, *self._groups[place + 1 :]])

    def show_groups(self, names: list[str], groups: list[list[str]]) -> None:
        self._groups = groups
        free = [name for name in names if not any(name in group for group in groups)]
        shown = [*groups, []] if len(free) > 1 and all(len(group) > 1 for group in groups) else groups
        while len(self._boxes) < len(shown):
            self._boxes.append(box := SeveralBox(f"Clues from source {len(self._boxes) + 1}", "None"))
            box.chosen.connect(partial(self._choose, len(self._boxes) - 1))
            self._layout.addWidget(box)
        for place, box in enumerate(self._boxes):
            box.setVisible(place < len(shown))
        for box, group in zip(self._boxes, shown, strict=False):
            box.show_ticked([name for name in names if name in free or name in group], group)
        self.setVisible(bool(shown))


class EvidenceEditor(Editor[EvidenceInput]):
    def __init__(self, workspace: Workspace, given: EvidenceInput) -> None:
        super().__init__(workspace, given)
        self._lines: list[_Line] = []
        self._list = column(spacing=4)
        self._mistake = label(look="wrong", wrap=True)
        self._add = button("Add evidence", self._add_piece, look="quiet")
        self._forget = button("Drop that mark", lambda: self.edit(self.input.marked(self.recipe, {})), look="quiet")
        actions = row(self._add, None, self._forget)
        self._sources = _SharedSources()
        self._sources.edited.connect(lambda groups: self.edit(self.input.grouped(self.recipe, groups)))
        hint = label(_HINT, "muted", wrap=True)
        self.setLayout(column(self._list, self._mistake, actions, hint, self._sources, spacing=4))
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
        self._sources.show_groups(names, SAME_SOURCE.typed(self.recipe))
        self._add.setEnabled(editable)
        self._mistake.hide()

    def show_error(self, error: InputError | None) -> bool:
        own = error is not None and error.field in [listing.field for listing in (*MARKED.values(), SAME_SOURCE)]
        self._forget.setVisible(own)
        return own


EDITOR = EvidenceEditor
