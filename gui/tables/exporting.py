"""A table's rows after its steps, copied to the clipboard or saved as a CSV file."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QMainWindow

from engine.errors import InputError
from engine.files import write_file
from engine.tables.editing import copy_block
from engine.tables.table import Table
from engine.tables.writing import to_csv
from gui.session.job import JobQueue
from gui.widgets.file_dialogs import choose_to_save
from gui.widgets.messages import tell

_MESSAGE_MS = 8000


def _with_names(table: Table) -> str:
    columns = range(len(table.names))
    names = Table.from_columns({str(place): [table.names[place]] for place in columns})
    return copy_block(names, [0], columns) + copy_block(table, range(table.rows), columns)


def copy_table(window: QMainWindow, jobs: JobQueue, table: Table) -> None:
    def done(text: str) -> None:
        QApplication.clipboard().setText(text)
        window.statusBar().showMessage("Copied the table. Paste it into a spreadsheet.", _MESSAGE_MS)

    if table.names:
        jobs.run_newest(lambda _: _with_names(table.result), done, partial(_refuse, window, "The table was not copied"))


def export_table(window: QMainWindow, jobs: JobQueue, table: Table, inputs: list[Path]) -> None:
    """`inputs` are the files that the project reads, none of which may be replaced."""

    def start(path: Path) -> None:
        def done(_: None) -> None:
            window.statusBar().showMessage(f"Saved the table as {path}", _MESSAGE_MS)

        jobs.run(
            lambda _: write_file(path, to_csv(table.result).data),
            done,
            partial(_refuse, window, "The table was not saved"),
        )

    source = table.source.path if table.source else None
    suggested = source.with_name(f"{source.stem} table.csv") if source else Path.home() / "table.csv"
    choose_to_save(window, "Save the table", suggested, "CSV file", start, inputs)


def _refuse(window: QMainWindow, title: str, error: InputError) -> None:
    tell(window, title, error.message)
