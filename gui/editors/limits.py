"""The lower and upper limits that single values should keep to."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.analyses.measurement.inputs import LIMITS, LimitsInput
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import field_row, label, tip
from gui.widgets.fields import NumberField


class LimitsEditor(Editor[LimitsInput]):
    def __init__(self, workspace: Workspace, given: LimitsInput) -> None:
        super().__init__(workspace, given)
        name = label(LIMITS.label, wrap=True)
        self._ends = [
            NumberField(f"{end.title()} limit", placeholder=end, characters=None) for end in ("lower", "upper")
        ]
        for place, field in enumerate(self._ends):
            field.edited.connect(partial(self._set_end, place))
        for widget in (name, *self._ends):
            widget.setToolTip(tip(LIMITS.tip))
        self.setLayout(field_row(name, *self._ends))

    def _set_end(self, place: int, value: Any, gesture: object) -> None:
        self.edit(LIMITS.with_end(self.recipe, place, value), gesture)

    def refresh(self) -> None:
        for field, value in zip(self._ends, LIMITS.ends(self.recipe), strict=True):
            field.show_value(value)

    def fields(self) -> Mapping[str, QWidget]:
        return {LIMITS.field: self._ends[0], f"{LIMITS.field}.high": self._ends[1]}


EDITOR = LimitsEditor
