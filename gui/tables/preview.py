"""The import preview: how a file was read, with the means to correct that before it is used."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from msgspec import structs
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QProgressBar, QScrollArea, QWidget

from engine.errors import InputError
from engine.tables import limits
from engine.tables.account import aside_in_words, encoding_in_words
from engine.tables.grid import Progress
from engine.tables.reading import AS_FOUND, Preview, Reading, UnreadableError, reading_of, with_reading
from engine.tables.table import Table
from engine.wording.nouns import ROW, Noun
from gui.session.job import JobQueue
from gui.tables.cells_view import CellsView
from gui.tables.corrections import CellCorrections, LayoutCorrections
from gui.tables.notices import Notices
from gui.widgets.basics import button, column, holder, label, row, show_text, tip
from gui.widgets.dialog import Dialog
from gui.widgets.fields import ChoiceBox

Reader = Callable[[Reading, Progress], Preview]
COLUMN = Noun("column", "columns")
_ASIDE_SHOWN = 12
_ROW_KEYS = {"all_rows", "leave_out", "visible_only"}  # these leave the columns as they are


def size_in_words(table: Table) -> str:
    return f"{ROW.counted(table.rows)}, {COLUMN.counted(len(table.names))}"


class PreviewDialog(Dialog):
    """`confirmed` carries the table, and the key of the use that was chosen for it."""

    confirmed = Signal(object, object)

    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent, title)
        self.table: Table | None = None
        self._reader: Reader | None = None
        self._reading = AS_FOUND
        self._use: Any = None
        self._use_is_chosen = False
        self._offered: Callable[[Table], Mapping[Any, str]] | None = None
        self._likely: Callable[[Table], Any] | None = None
        self.jobs = JobQueue(self)
        self.view = CellsView("Preview", editable=False)
        self._layout = LayoutCorrections()
        self._cells = CellCorrections()
        self._notices = Notices(self.view)
        self._size = label(look="title")
        self._aside = label(look="muted", wrap=True)
        self._refusal = label(look="wrong", wrap=True)
        self._cell = label(look="muted", wrap=True)
        self._next_place = (0, 0)  # the cell to go back to, after rows are left out
        self._refused_row: int | None = None  # the number of the row that stops the file from being read
        self._leave_out = button("", self._leave_rows_out, look="quiet")
        self._put_back = button("Put rows back", lambda: self._read_again({"leave_out": ()}), look="quiet")
        self._bar = QProgressBar(maximum=1000, textVisible=False)
        self._bar.setAccessibleName("Progress of reading")
        self._uses = ChoiceBox("Use it in")
        self._uses_row = holder(row(label("Use it in"), self._uses))
        self._confirm = button(verb, self._finish, look="primary")
        self._confirm.setDefault(True)
        self._lay_out()
        self._connect()

    def _lay_out(self) -> None:
        side = QScrollArea(widgetResizable=True)
        corrections = column(self._layout, self._cells, None)
        corrections.setContentsMargins(0, 0, 8, 0)
        side.setWidget(holder(corrections))
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 30 + 20)
        side.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        heading = row(self._size, None, self._put_back, self._leave_out)
        main = column(heading, self._bar, self._refusal, self._aside, self._notices, self.view, self._cell)
        main.setStretchFactor(self.view, 1)
        footer = row(self._uses_row, None, button("Cancel", self.reject), self._confirm)
        self.setLayout(column(row(side, main), footer, margin=14, spacing=10))
        for hidden in (
            self._layout,
            self._bar,
            self._refusal,
            self._aside,
            self._uses_row,
            self._leave_out,
            self._put_back,
        ):
            hidden.hide()
        self.resize(QSize(1000, 640).boundedTo(self.screen().availableSize() * 0.95))

    def _connect(self) -> None:
        self.jobs.advanced.connect(lambda share, _: self._bar.setValue(round(1000 * share)))
        self.finished.connect(self.jobs.cancel)
        self.finished.connect(self.view.surveyor.cancel)
        self._layout.corrected.connect(self._read_again)
        self._cells.corrected.connect(self._correct_cells)
        self._cells.column_chosen.connect(lambda place: self.view.go_to(self.view.place[0], place))
        self._notices.question.answered.connect(self.show_table)
        self._uses.chosen.connect(self._choose_use)
        self.view.changed.connect(self._show_place)
        self.view.selectionModel().selectionChanged.connect(self._offer_leaving_out)

    def offer_uses(self, uses: Callable[[Table], Mapping[Any, str]], likely: Callable[[Table], Any]) -> None:
        """Until the user chooses one, `likely` does."""
        self._offered = uses
        self._likely = likely
        self._show_use(Table())
        self._uses_row.show()

    def _show_use(self, table: Table) -> None:
        if self._offered is None or self._likely is None:
            return
        offered = self._offered(table)
        if not (self._use_is_chosen and self._use in offered):
            self._use = self._likely(table)
        self._uses.show_choices(offered, self._use)

    def _choose_use(self, use: object) -> None:
        self._use = use
        self._use_is_chosen = True

    def read(self, reader: Reader) -> None:
        self._reader = reader
        self._read_again({})

    def _read_again(self, keys: dict[str, Any]) -> None:
        """The columns may now be others, so what was said of single ones is dropped."""
        reader = self._reader
        before = self._reading if self.table is None else reading_of(self.table)
        assert reader is not None
        missing = () if isinstance(before.missing, dict) else before.missing
        anew = {} if keys.keys() <= _ROW_KEYS else {"types": {}, "missing": missing}
        self._reading = reading = structs.replace(before, **anew, **keys)
        self._show_nothing("Reading…")
        self._bar.setValue(0)
        self._bar.show()
        self.jobs.run_newest(lambda progress: reader(reading, progress), self._show_preview, self._show_refusal)

    def _show_nothing(self, heading: str) -> None:
        self.table = None
        self._refused_row = None
        self.view.show_table(Table())
        self._size.setText(heading)
        for hidden in (self._refusal, self._aside, self._bar):
            hidden.hide()
        for control in (self._confirm, self._cells):
            control.setEnabled(False)

    def _show_refusal(self, error: InputError) -> None:
        self._show_nothing("This could not be read")
        show_text(self._refusal, error.message)
        if isinstance(error, UnreadableError):
            self._show_layout(error.preview)
            self._refused_row = error.line
            self._offer_leaving_out()

    def _chosen_rows(self) -> list[int]:
        """By their numbers in the file."""
        if self.table is None:
            return [self._refused_row] if self._refused_row else []
        shown = self.view.cells.table
        return [shown.row_number(row) for row in self.view.chosen_rows()[: limits.LEFT_OUT + 1]]

    def _offer_leaving_out(self) -> None:
        if self._reader is None:
            return
        numbers = self._chosen_rows()
        few = len(numbers) + len(self._reading.leave_out) <= limits.LEFT_OUT
        which = f"row {numbers[0]}" if len(numbers) == 1 else ROW.counted(len(numbers))
        self._leave_out.setText(f"Leave out {which}" if few else "Too many rows to leave out: use a filter")
        self._leave_out.setEnabled(few)
        self._leave_out.setVisible(bool(numbers))
        self._put_back.setVisible(bool(self._reading.leave_out))

    def _leave_rows_out(self) -> None:
        self._next_place = self.view.place
        self._read_again({"leave_out": tuple(sorted({*self._reading.leave_out, *self._chosen_rows()}))})

    def _show_layout(self, found: Preview) -> None:
        self._layout.show_layout(found, self._reading)
        self._layout.show()

    def _show_preview(self, found: Preview) -> None:
        self._bar.hide()
        self._show_layout(found)
        table = found.table
        if len(found.sheets) > 1:  # a reload must find the same sheet, whatever is added to the workbook
            table = with_reading(table, structs.replace(reading_of(table), sheet=found.sheet))
            table = replace(table, name=f"{table.name}, {found.sheet}")
        self.show_table(table)
        self.view.go_to(min(self._next_place[0], table.rows - 1), self._next_place[1])
        self._next_place = (0, 0)
        self._show_use(table)
        if not self._layout.isAncestorOf(self.focusWidget() or self):
            self._confirm.setFocus()

    def _correct_cells(self, reading: Reading) -> None:
        if self.table is not None:
            try:
                self.show_table(with_reading(self.table, reading))
            except InputError as error:
                show_text(self._refusal, error.message)

    def show_table(self, table: Table) -> None:
        self.table = table
        self.view.show_table(table)
        self._size.setText(size_in_words(table))
        self._refusal.hide()
        encoding = encoding_in_words(table, "choose another under Encoding") if self._reader else ""
        show_text(self._aside, f"{aside_in_words(table)} {encoding}".strip())
        aside = table.source.aside[:_ASIDE_SHOWN] if table.source else ()
        self._aside.setToolTip("".join(tip(f"Row {each.row_number}: {each.text}") for each in aside))
        for control in (self._confirm, self._cells):
            control.setEnabled(True)

    def _show_place(self) -> None:
        self._offer_leaving_out()
        self._cells.show_table(self.view.cells.table, self.view.place[1])
        self._cell.setText(self.view.cells.reading_of(*self.view.place))

    def _finish(self) -> None:
        self.accept()
        self.confirmed.emit(self.table, self._use)
