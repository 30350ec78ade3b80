"""What the user must settle in a table: cells that can be read in two ways, and cells that do not fit."""

from functools import partial

from msgspec import structs
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QFrame, QWidget

from engine.tables.notation import AmbiguityError
from engine.tables.survey import surveyed
from engine.tables.table import Table
from engine.wording.nouns import Noun
from gui.tables.cells_view import CellsView
from gui.theme.theme import set_look
from gui.widgets.basics import button, column, holder, label, literal, row

_CELL = Noun("cell does not fit its column", "cells do not fit their columns")


class ReadingQuestion(QFrame):
    """`answered` carries the table, read in the way that the user chose. That holds for all its columns."""

    answered = Signal(object)

    def __init__(self, *, narrow: bool = False) -> None:
        super().__init__()
        set_look(self, "warning")
        self._asked: tuple[Table, AmbiguityError] | None = None
        self._text = label(wrap=True)
        self._answers = [button("", partial(self._answer, index)) for index in range(2)]
        layout: QBoxLayout = (column if narrow else row)(self._text, row(*self._answers), margin=7)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def ask(self, table: Table | None, error: Exception | None) -> None:
        """Shows nothing unless `error` is an ambiguity."""
        self._asked = (table, error) if table is not None and isinstance(error, AmbiguityError) else None
        if self._asked is not None:
            self._text.setText(self._asked[1].question)
            for answer, choice in zip(self._answers, self._asked[1].choices, strict=True):
                answer.setText(literal(choice.label))
        self.setVisible(self._asked is not None)

    def _answer(self, index: int) -> None:
        from engine.tables.reading import reading_of, with_reading  # not needed for the first plot

        if self._asked is not None:
            table, error = self._asked
            reading = structs.replace(reading_of(table), **{error.key: error.choices[index].value})
            self.answered.emit(with_reading(table, reading))


class Notices(QWidget):
    """Follows a view of cells."""

    def __init__(self, view: CellsView) -> None:
        super().__init__()
        self._view = view
        self.question = ReadingQuestion()
        self._count = label(look="wrong")
        self._misfits = holder(row(self._count, button("Show next", view.go_to_next_misfit, look="quiet"), None))
        self.setLayout(column(self.question, self._misfits, spacing=4))
        view.changed.connect(self._refresh)
        self._known: object = None
        self.hide()

    def _refresh(self) -> None:
        table = self._view.cells.table
        surveys = [surveyed(contents) for contents in table.contents]
        if (known := (id(table), surveys.count(None), table)) == self._known:
            return
        self._known = known
        doubts = (
            table.column(place).ambiguity(found.kind) for place, found in enumerate(surveys) if found and found.parsed
        )
        self.question.ask(table, doubt := next(filter(None, doubts), None))
        misfits = len(self._view.cells.misfits())
        self._count.setText(f"{_CELL.counted(misfits)}.")
        self._misfits.setVisible(misfits > 0)
        self.setVisible(misfits > 0 or doubt is not None)
