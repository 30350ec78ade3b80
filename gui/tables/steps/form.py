"""What the forms of the six steps share."""

from collections.abc import Sequence
from typing import Any, ClassVar, Generic, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QLayout, QLineEdit, QScrollArea, QWidget

from engine.project.document import Document
from engine.tables.steps.step import Step
from engine.tables.table import Table
from gui.widgets.basics import holder, label, line_edit
from gui.widgets.several import SeveralBox

Kind = TypeVar("Kind", bound=Step)


class ColumnsBox(SeveralBox):
    """Keeps what is ticked in `names`."""

    def __init__(self, name: str, choices: Sequence[str], names: Sequence[str], empty: str = "Choose") -> None:
        super().__init__(name, empty)
        self.offer(choices, names)
        self.chosen.connect(lambda ticked: self.offer(self._choices_offered, ticked))

    def offer(self, choices: Sequence[str], names: Sequence[str]) -> None:
        self._choices_offered = choices
        self.names = tuple(names)
        self.show_ticked(choices, names)


class StepForm(QWidget, Generic[Kind]):
    """The fields of one step. `rows` are those that the step is given, and `step` is None for a new one."""

    changed = Signal()
    title: ClassVar[str]  # in the menu of steps
    about: ClassVar[str]
    glyph: ClassVar[str]

    def __init__(self, document: Document, table: Table, rows: Table, step: Kind | None) -> None:
        super().__init__()
        self.document = document
        self.table = table
        self.rows = rows
        self.fields = QFormLayout(self)
        self.fields.setContentsMargins(0, 0, 0, 0)
        self.fields.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.lay_out(step)

    def lay_out(self, step: Kind | None) -> None:
        raise NotImplementedError

    def step(self) -> Kind:
        """As the fields stand. It may be wrong."""
        raise NotImplementedError

    def wanted(self) -> str:
        """What is still to be filled in, if anything. That is no fault, so it is said quietly."""
        return ""

    def first_column(self, result: Table) -> int:
        """The column of the preview to bring into view."""
        return 0

    def add_field(self, field: QWidget) -> None:
        self.fields.addRow(label(field.accessibleName()), field)

    def add_columns(self, name: str, names: Sequence[str], empty: str = "Choose") -> ColumnsBox:
        box = ColumnsBox(name, self.rows.names, names, empty)
        box.chosen.connect(self.changed)
        self.add_field(box)
        return box

    def add_text(self, name: str, text: str) -> QLineEdit:
        field = line_edit(name, text)
        field.textEdited.connect(self.changed)
        self.add_field(field)
        return field

    def add_scrolling(self, layout: QLayout, name: str, lines: int) -> None:
        area = QScrollArea(widgetResizable=True)
        area.setAccessibleName(name)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        area.setWidget(holder(layout))
        area.setFixedHeight(lines * (self.fontMetrics().height() + 16))
        self.fields.addRow(area)


AnyForm = StepForm[Any]
