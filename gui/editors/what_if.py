"""The values to predict for: typed, or read from a file or the clipboard."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QApplication, QGridLayout, QWidget

from engine.analyses.regression.cases import WHAT_IF, Field, WhatIfInput
from engine.contract.cards import Input
from engine.errors import InputError
from engine.tables.table import Table
from engine.wording.chances import shortened
from engine.wording.nouns import ROW
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, holder, label, row, show_text
from gui.widgets.fields import ChoiceBox, NumberField, TextField
from gui.widgets.file_dialogs import choose_to_open
from gui.widgets.messages import tell

_A_LINE = 5
_TITLE = "Rows to predict for"


class WhatIfEditor(Editor[WhatIfInput]):
    def __init__(self, workspace: Workspace, given: WhatIfInput) -> None:
        super().__init__(workspace, given)
        self._widgets = [self._widget(place, field) for place, field in enumerate(given.fields)]
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        for place, (field, widget) in enumerate(zip(given.fields, self._widgets, strict=True)):
            line, across = divmod(place, _A_LINE)
            grid.addWidget(label(shortened(field.name, 18), "muted"), 2 * line, across)
            grid.addWidget(widget, 2 * line + 1, across)
        grid.setColumnStretch(_A_LINE, 1)
        self._typed, self._about = holder(grid), label(look="muted")
        self._back = button("Type values instead", lambda: self.edit(WHAT_IF.write(self.recipe, None)), look="quiet")
        from_file = button("Predict for a file…", self._choose_file, "table-arrow-down", "quiet")
        pasted = button("Predict for pasted rows…", self._paste, "content-paste", "quiet")
        self.setLayout(column(self._typed, row(self._about, self._back, from_file, pasted, None), spacing=4))

    def _widget(self, place: int, field: Field) -> ChoiceBox | TextField:
        name = f"What if: {field.name}"
        if field.choices:
            box = ChoiceBox(name)
            box.setMaximumWidth(150)
            box.chosen.connect(partial(self._set, place))
            return box
        entry = NumberField(name, characters=9) if field.kind == "number" else TextField(name)
        entry.edited.connect(partial(self._set, place))
        return entry

    def _set(self, place: int, value: Any, gesture: object = None) -> None:
        self.edit(self.input.with_value(self.recipe, self.input.fields[place], value), gesture)

    def _choose_file(self) -> None:
        from engine.tables.reading import SUFFIXES, preview_file

        source = self.recipe.data.source if self.recipe.data is not None else None
        folder = source.path.parent if source and source.path else Path()
        kinds = f"Tables ({' '.join(f'*{suffix}' for suffix in SUFFIXES)})"
        choose_to_open(self.window(), folder, kinds, lambda path: self._preview(partial(preview_file, path)))

    def _paste(self) -> None:
        from engine.tables.reading import preview_text

        text = QApplication.clipboard().text()
        self._preview(lambda how, report: preview_text(text, how, "Pasted rows", report))

    def _preview(self, reader: Any) -> None:
        from gui.tables.preview import PreviewDialog

        dialog = PreviewDialog(self.window(), _TITLE, "Predict")
        dialog.confirmed.connect(self._take)
        dialog.read(reader)
        dialog.open()

    def _take(self, table: Table, _: object) -> None:
        try:
            self.edit(WHAT_IF.write(self.recipe, self.input.copied(table)))
        except InputError as error:
            tell(self, "These rows cannot be used", error.message)

    def suits(self, given: Input) -> bool:
        return isinstance(given, WhatIfInput) and [f[:2] for f in given.fields] == [f[:2] for f in self.input.fields]

    def refresh(self) -> None:
        if self.workspace.recipe is None:
            return
        rows = self.input.rows(self.recipe)
        self._typed.setVisible(rows is None)
        self._back.setVisible(rows is not None)
        show_text(self._about, "" if rows is None else f"{ROW.counted(rows)} from a table")
        for field, widget in zip(self.input.fields, self._widgets, strict=True) if rows is None else ():
            value = self.input.value(self.recipe, field)
            if isinstance(widget, ChoiceBox):
                widget.show_choices(field.choices, field.usual if value is None else value)
            else:
                widget.setPlaceholderText(widget.write(field.usual))
                widget.show_value(value, field.usual)

    def fields(self) -> Mapping[str, QWidget]:
        named = {
            f"{WHAT_IF.field}.{f.name}": widget for f, widget in zip(self.input.fields, self._widgets, strict=True)
        }
        return {WHAT_IF.field: self._about, **named}


EDITOR = WhatIfEditor
