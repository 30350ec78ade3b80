"""Takes a pasted list of observations, and shows how it was read before anything is added."""

import numpy as np
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from engine.errors import InputError
from engine.inputs.entries import OneByOne, Row
from engine.tables.reading import read_list
from engine.wording.nouns import Noun
from gui.theme.theme import set_look
from gui.widgets.basics import button, column, holder, label, row
from gui.widgets.dialog import Dialog
from gui.widgets.fields import ChoiceBox

_OBSERVATION = Noun("observation", "observations")
_SHOWN = 12


def _written(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"


class ListDialog(Dialog):
    def __init__(self, parent: QWidget, entry: OneByOne) -> None:
        super().__init__(parent, "Paste a list")
        self._entry = entry
        self._success: str | None = None
        self.rows: list[Row] = []
        self._text = QPlainTextEdit()
        self._text.setAccessibleName("List of observations")
        self._text.setTabChangesFocus(True)
        self._text.setPlaceholderText("yes, no, yes   or   H T H H   or   1 0 1" if entry.yes_no else "3 5 2 4")
        self._labels = ChoiceBox("Which label counts")
        self._labels.setPlaceholderText("Choose")
        self._labels.chosen.connect(self._choose)
        counted = entry.steps[0].label if entry.steps else ""
        self._which = holder(row(label(f"Count as “{counted}”:"), self._labels, None))
        self._reading = label(wrap=True)
        self._add = button("Add", self.accept, look="primary")
        intro = label("Paste or type the observations, separated by spaces, commas or new lines.", wrap=True)
        buttons = row(None, button("Cancel", self.reject), self._add)
        self.setLayout(column(intro, self._text, self._which, self._reading, buttons, margin=16))
        self.resize(480, 340)
        self._text.textChanged.connect(self._read)
        self._text.setPlainText(QApplication.clipboard().text())
        self._text.selectAll()
        self._read()

    def _choose(self, success: str) -> None:
        self._success = success
        self._read()

    def _read(self) -> None:
        self.rows, text = [], self._text.toPlainText()
        self._which.hide()
        try:
            reading = self._describe(text) if text.strip() else ""
        except InputError as error:
            reading = error.message
        self._reading.setText(reading)
        set_look(self._reading, "muted" if self.rows or not self._which.isHidden() else "wrong")
        self._add.setEnabled(bool(self.rows))

    def _describe(self, text: str) -> str:
        entry = self._entry
        listed = read_list(text, "yes_no" if entry.yes_no else "number")
        success = None
        if entry.yes_no and listed.kind != "yes_no":
            names = listed.labels().names[:100]
            success = self._success if self._success in names else None
            counts = np.bincount(listed.labels().codes + 1)[1:]
            choices = {name: f"{name} ({count:,})" for name, count in zip(names, counts.tolist(), strict=False)}
            self._labels.show_choices(choices, success)
            self._which.show()
            if success is None:
                return "Choose which label counts."
        self.rows = entry.listed_rows(listed, success)
        first = ", ".join(
            entry.describe({key: _written(value) for key, value in each.items()}) for each in self.rows[:_SHOWN]
        )
        missing = len(listed) - len(self.rows)
        left_out = f" Left out {missing:,} marked as missing." if missing else ""
        return (
            f"Read {_OBSERVATION.counted(len(self.rows))}: {first}{', …' if len(self.rows) > _SHOWN else '.'}{left_out}"
        )
