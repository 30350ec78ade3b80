"""Pairs of guesses that move together."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.inputs.worksheet.editing import label_of
from engine.inputs.worksheet.together import STRENGTHS, TOGETHER, TogetherInput
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, discard, label, row, tip
from gui.widgets.fields import ChoiceBox

_TIP = "If one guess being high makes another more likely to be high, or low, say so here. It changes the range."


class _PairRow(QWidget):
    def __init__(self, editor: "TogetherEditor", place: int) -> None:
        super().__init__()
        names = "First guess", "Second guess", "Strength"
        self.boxes = [ChoiceBox(f"{name} of pair {place + 1}", narrow=True) for name in names]
        for part, box in enumerate(self.boxes):
            box.chosen.connect(partial(editor.set_part, place, part))
        remove = button("", lambda: editor.edit(editor.input.removed(editor.recipe, place)), "close", "link")
        remove.setAccessibleName(f"Remove pair {place + 1}")
        first, second, strength = self.boxes
        lines = row(first, label("and"), second), row(label("move"), strength, remove)
        for line, box in zip((lines[0], *lines), self.boxes, strict=True):
            line.setStretchFactor(box, 1)
        self.setLayout(column(*lines, spacing=4))

    def show_pair(self, pair: list[Any], names: list[str]) -> None:
        for box, name in zip(self.boxes, map(str, pair[:2]), strict=False):
            box.show_choices({each: label_of(each) for each in (*names, name)}, name)
        correlation = pair[2] if isinstance(pair[2], int | float) else str(pair[2])
        words = STRENGTHS.get(correlation, f"with a correlation of {correlation}")
        self.boxes[2].show_choices({**STRENGTHS, correlation: words}, correlation)


class TogetherEditor(Editor[TogetherInput]):
    def __init__(self, workspace: Workspace, given: TogetherInput) -> None:
        super().__init__(workspace, given)
        self._rows: list[_PairRow] = []
        self._lines = column()
        self._add = button(
            "Two move together…", lambda: self.edit(self.input.added(self.recipe)), "swap-vertical", "quiet"
        )
        self._add.setToolTip(tip(_TIP))
        self.setLayout(column(self._lines, row(self._add, None), spacing=4))

    def set_part(self, place: int, part: int, value: Any) -> None:
        self.edit(self.input.with_part(self.recipe, place, part, value))

    def refresh(self) -> None:
        pairs = TOGETHER.listed(self.recipe)
        while len(self._rows) > len(pairs):
            discard(self._rows.pop())
        while len(self._rows) < len(pairs):
            self._rows.append(_PairRow(self, len(self._rows)))
            self._lines.addWidget(self._rows[-1])
        names = self.input.guesses(self.recipe)
        for line, pair in zip(self._rows, pairs, strict=True):
            line.show_pair(pair, names)
        self._add.setVisible(len(names) > 1)

    def fields(self) -> Mapping[str, QWidget]:
        return {TOGETHER.field: self}


EDITOR = TogetherEditor
