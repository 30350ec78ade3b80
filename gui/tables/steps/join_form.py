"""The form that looks up columns in another table, sheet or file."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from msgspec import structs

from engine.tables.grid import Progress
from engine.tables.reading import Preview, Reading, preview_file
from engine.tables.steps.join import Join
from engine.tables.steps.join_keys import likely_keys
from engine.tables.table import Table
from gui.tables.importing import choose_data_file
from gui.tables.preview import PreviewDialog, Reader
from gui.tables.steps.form import ColumnsBox, StepForm
from gui.widgets.basics import button, label, row
from gui.widgets.fields import ChoiceBox


def _other_sheet(path: Path, own: str, reading: Reading, progress: Progress) -> Preview:
    """Until the user chooses one, the first that is not the table's own."""
    found = preview_file(path, reading, progress)
    others = [sheet for sheet in found.sheets if sheet != own]
    if reading.sheet or found.sheet != own or not others:
        return found
    return preview_file(path, structs.replace(reading, sheet=others[0]), progress)


class JoinForm(StepForm[Join]):
    title = "Look up in another table"
    about = "Each row gets the cells of the one row that matches it in another table, sheet or file."
    glyph = "table-arrow-left"

    def lay_out(self, step: Join | None) -> None:
        self._joinable = {each.id: each for each in self.document.joinable(self.table)}
        self._join: Join | None = step
        self._tables = ChoiceBox("Look in", narrow=True)
        self._tables.setPlaceholderText("Choose a table")
        self._tables.chosen.connect(lambda table_id: self._look_in(self._joinable[table_id]))
        sheet = button("Another sheet…", self._open_sheet)
        line = row(
            self._tables, sheet, button("Another file…", lambda: choose_data_file(self, self.document, self._open))
        )
        line.setStretch(0, 1)
        self.fields.addRow(label("Look in"), line)
        source = self.table.source
        sheet.setVisible(bool(source and source.path and source.reading.sheet))
        self._on = self.add_columns("Match rows by", ())
        self._other_on = self.add_columns("Its name there", (), "The same")
        self._columns = self.add_columns("Columns to bring", (), "All")
        if step is None and len(self._joinable) == 1:
            self._look_in(*self._joinable.values())
        else:
            self._show()

    def _open_sheet(self) -> None:
        if (source := self.table.source) and source.path:
            self._preview(source.path, partial(_other_sheet, source.path, str(source.reading.sheet)))

    def _open(self, path: Path) -> None:
        self._preview(path, partial(preview_file, path))

    def _preview(self, path: Path, reader: Reader) -> None:
        dialog = PreviewDialog(self.window(), f"Look in {path.name}", "Use this table")
        dialog.confirmed.connect(lambda table, _: self._take(table))
        dialog.read(reader)
        dialog.open()

    def _take(self, table: Table) -> None:
        """It enters the project with the step. A table that the project has already stays as it is."""
        table = self.document.imported(table)
        if self.document.table(table.id) is None:
            self._joinable[table.id] = table
        if table.id in self._joinable:
            self._look_in(self._joinable[table.id])

    def _look_in(self, other: Table) -> None:
        keys = likely_keys(self.rows, other.reached)
        self._join = Join(other, keys.on, other_on=keys.other_on)
        self._show()
        self.changed.emit()

    def _show(self) -> None:
        join = self._join
        self._tables.show_choices({key: each.name for key, each in self._joinable.items()}, join and join.table.id)
        boxes: list[ColumnsBox] = [self._on, self._other_on, self._columns]
        for box in boxes:
            box.setEnabled(join is not None)
        if join is not None:
            self._on.offer(self.rows.names, join.on)
            self._other_on.offer(join.table.reached.names, join.other_on)
            self._columns.offer(join.table.reached.names, join.columns)

    def step(self) -> Join:
        assert self._join is not None
        return replace(self._join, on=self._on.names, other_on=self._other_on.names, columns=self._columns.names)

    def wanted(self) -> str:
        if self._join is None:
            return "Choose the table to look in."
        return "" if self._on.names else "Choose the column that says which rows belong together."

    def first_column(self, result: Table) -> int:
        return len(result.names) - 1
