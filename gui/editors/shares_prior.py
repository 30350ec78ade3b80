"""The prior on the shares of several categories."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from engine.analyses.categories.counts import FIELD
from engine.analyses.categories.inputs import SharesPriorInput
from engine.errors import InputError
from gui.editors.editor import Editor
from gui.editors.grid import GridEditor
from gui.session.workspace import Workspace
from gui.widgets.basics import column, holder, label, row, tip
from gui.widgets.fields import NumberField
from gui.widgets.segments import SegmentedControl


class SharesPriorEditor(Editor[SharesPriorInput]):
    def __init__(self, workspace: Workspace, given: SharesPriorInput) -> None:
        super().__init__(workspace, given)
        self._forms = SegmentedControl(["All alike", "My own"])
        self._forms.chosen.connect(self._choose)
        self._each = NumberField("Weight of each category", characters=5)
        self._each.setToolTip(tip("The Dirichlet pseudo-count. 1 is open-minded; 100 says the shares are nearly even."))
        self._each.edited.connect(lambda each, typing: self.edit(self.input.with_each(self.recipe, each), typing))
        self._alike = holder(row(label("As if each had been seen"), self._each, label("times"), None))
        self._grid = GridEditor(workspace, given.grid)
        self.setLayout(column(self._forms, self._alike, self._grid))

    def _choose(self, listed: int) -> None:
        if bool(listed) != self.input.is_listed(self.recipe):
            self.edit(self.input.listed(self.recipe) if listed else self.input.alike(self.recipe))
        self.refresh()

    def refresh(self) -> None:
        listed = self.input.is_listed(self.recipe)
        self._forms.choose(listed)
        self._alike.setVisible(not listed)
        self._grid.setVisible(listed)
        default = self.input.default(self.recipe)
        self._each.setPlaceholderText("auto" if default is None else f"{default:g}")
        self._each.show_value(self.input.each(self.recipe), default)
        self._grid.refresh()
        self._grid.table.setAccessibleName("Prior weight of each category")

    def fields(self) -> Mapping[str, QWidget]:
        return {FIELD: self._each}

    def show_error(self, error: InputError | None) -> bool:
        self._grid.show_error(error)
        return super().show_error(error)


EDITOR = SharesPriorEditor
