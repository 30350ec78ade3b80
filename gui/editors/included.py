"""A list of the studies, each with a tick that includes it."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from engine.analyses.studies.inputs import IncludedInput
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.theme.theme import set_look
from gui.widgets.basics import column, label

_MOST_IN_VIEW = 6


class IncludedEditor(Editor[IncludedInput]):
    shows_priors = False

    def __init__(self, workspace: Workspace, given: IncludedInput) -> None:
        super().__init__(workspace, given)
        self._names: list[str] = []
        self._list = QListWidget()
        set_look(self._list, "ticks")
        self._list.setAccessibleName("Results to include")
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.itemChanged.connect(self._tick)
        self._empty = label("Each result that you enter gets a tick here.", "muted", wrap=True)
        self.setLayout(column(self._list, self._empty))

    @property
    def _left_out(self) -> tuple[str, ...]:
        return self.input.setting.read(self.recipe) or ()

    def _tick(self, item: QListWidgetItem) -> None:
        left_out = [name for name in self._left_out if name != item.text()]
        if item.checkState() != Qt.CheckState.Checked:
            left_out.append(item.text())
        self.edit(self.input.setting.write(self.recipe, left_out or None))

    def refresh(self) -> None:
        """One that is left out but no longer there is listed too, so that it can be cleared."""
        left_out = self._left_out
        names = list(dict.fromkeys([*self.input.names, *left_out]))
        self._list.blockSignals(True)
        for place in range(max(len(names), len(self._names)) if names != self._names else 0):
            self._show_name(place, names[place] if place < len(names) else None)
        self._names = names
        for place, name in enumerate(names):
            state = Qt.CheckState.Unchecked if name in left_out else Qt.CheckState.Checked
            self._list.item(place).setCheckState(state)
        self._list.blockSignals(False)
        self._list.ensurePolished()
        self._list.doItemsLayout()  # its rows were measured before the style sheet gave them padding
        rows = min(len(names), _MOST_IN_VIEW + 0.5)
        self._list.setFixedHeight(round(rows * max(self._list.sizeHintForRow(0), 0)) + 2 * self._list.frameWidth() + 2)
        self._list.setVisible(bool(names))
        self._empty.setVisible(not names)

    def _show_name(self, place: int, name: str | None) -> None:
        """Spare items are hidden, not deleted, since one may be in the middle of reporting its tick."""
        if place == self._list.count():
            self._list.addItem("")
        self._list.item(place).setText(name or "")
        self._list.setRowHidden(place, name is None)

    def fields(self) -> Mapping[str, QWidget]:
        return {self.input.setting.field: self._list}


EDITOR = IncludedEditor
