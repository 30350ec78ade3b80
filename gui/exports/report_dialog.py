"""Asks what a report should hold."""

from collections.abc import Collection
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QGridLayout, QLineEdit, QWidget

from engine.reports.chapter import optional_views
from engine.reports.saving import REPORT_FORMATS
from engine.running.live import Reply
from gui.widgets.basics import button, column, discard, label, literal, row
from gui.widgets.segments import Segments

_ALWAYS = "A report always has the question, the finding, any warnings, your notes, the estimates and the methods."
_OTHERS = "The other analyses show all their views, except those that are not ticked here."
_COLUMNS = 3


class Order(NamedTuple):
    title: str
    everything: bool
    without: Collection[str]  # views, by name
    ending: str


class ReportDialog(QDialog):
    """It is kept between uses, so that it opens with the choices last made."""

    save_asked = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Report")
        self._titles = ("", "")
        self._without: set[str] = set()
        self._boxes: dict[str, QCheckBox] = {}
        self._scope = Segments(["This analysis", "All analyses"])
        self._scope.chosen.connect(self._follow_scope)
        self._title = QLineEdit()
        self._title.setAccessibleName("Title of the report")
        self._views = QGridLayout()
        self._note = label(look="muted", wrap=True)
        self._format = Segments([each.label for each in REPORT_FORMATS.values()])
        self._cancel = button("Cancel", self.reject)
        self._save = button("Save…", self._finish, look="primary")
        self._save.setDefault(True)
        parts = [
            column(label("Report on", "muted"), self._scope, spacing=4),
            column(label("Title", "muted"), self._title, spacing=4),
            column(label("Views to include", "muted"), self._views, self._note, spacing=6),
            column(label("Format", "muted"), self._format, spacing=4),
        ]
        self.setLayout(column(*parts, None, row(None, self._cancel, self._save), spacing=14, margin=18))
        self.setMinimumWidth(460)

    def offer(self, reply: Reply, analyses: int, project_name: str) -> None:
        titles = reply.request.recipe.name, project_name
        if titles[self._scope.index] != self._titles[self._scope.index]:
            self._title.setModified(False)  # a typed title lasts as long as its subject
        self._titles = titles
        self._scope.setEnabled(analyses > 1)
        if analyses == 1:
            self._scope.choose(0)
        self._show_views(optional_views(reply.finding))
        self._follow_scope()
        self._title.setFocus()
        self._title.selectAll()
        self.adjustSize()
        self.open()

    def _show_views(self, names: list[str]) -> None:
        for box in self._boxes.values():
            discard(box)
        self._boxes = {name: QCheckBox(literal(name)) for name in names}
        before: QWidget = self._title
        for at, (name, box) in enumerate(self._boxes.items()):
            box.setChecked(name not in self._without)
            self._views.addWidget(box, *divmod(at, _COLUMNS))
            box.show()
            self.setTabOrder(before, box)
            before = box

    def _follow_scope(self) -> None:
        if not self._title.isModified():
            self._title.setText(self._titles[self._scope.index])
        self._note.setText(f"{_OTHERS} {_ALWAYS}" if self._scope.index else _ALWAYS)

    def _finish(self) -> None:
        self._without = {name for name, box in self._boxes.items() if not box.isChecked()}
        self.accept()
        ending = list(REPORT_FORMATS)[self._format.index]
        self.save_asked.emit(Order(self._title.text(), bool(self._scope.index), self._without, ending))
