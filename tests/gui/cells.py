"""Works a table of typed cells with the mouse and keys."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication


def click_cell(table, row, column):
    index = table.model().index(row, column)
    table.scrollTo(index)
    table.setFocus()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualRect(index).center())


def type_cells(table, row, column, *texts):
    """Types into a cell and those after it, with Tab between them and Enter at the end."""
    click_cell(table, row, column)
    for at, text in enumerate(texts, 1):
        for letter in text:
            QTest.keyClick(QApplication.focusWidget(), letter)
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab if at < len(texts) else Qt.Key.Key_Return)
        QApplication.processEvents()
