"""Asks for a data file and reads it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from engine.errors import InputError
from engine.tables.table import Table
from gui.widgets.messages import tell

_KINDS = "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.ods);;All files (*)"


def choose_table(parent: QWidget, use: Callable[[Table], None]) -> None:
    from engine.tables.reading import read_table  # not needed for the first plot

    name, _ = QFileDialog.getOpenFileName(parent, "Open a table", "", _KINDS)
    if name:
        try:
            use(read_table(Path(name)))
        except InputError as error:
            tell(parent, "The table could not be read", error.message)
