"""Puts pictures, rich text and cells on the clipboard."""

from PySide6.QtCore import QLocale, QMimeData, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QTableView

from engine.reports.cells import Clipping, cells_clipping


def copy_picture(png: bytes, image: QImage) -> None:
    """Some programs take only a bitmap. The others get the PNG file, which knows its size on paper."""
    content = QMimeData()
    content.setImageData(image)
    content.setData("image/png", png)
    QApplication.clipboard().setMimeData(content)


def copy_clipping(clipping: Clipping) -> None:
    content = QMimeData()
    content.setHtml(clipping.html)
    content.setText(clipping.text)
    QApplication.clipboard().setMimeData(content)


def copy_cells(view: QTableView, *, selected: bool, note: str = "") -> None:
    """In the order shown. The whole table goes with its headings, and a `note` goes in a last row."""
    model = view.model()
    chosen = view.selectionModel().selectedIndexes() if selected else []
    rows = sorted({index.row() for index in chosen}) or range(model.rowCount())
    columns = sorted({index.column() for index in chosen}) or range(model.columnCount())
    cells = [[model.index(row, column).data() or "" for column in columns] for row in rows]
    if len(rows) == model.rowCount() and len(columns) == model.columnCount():
        cells.insert(0, [model.headerData(column, Qt.Orientation.Horizontal) for column in columns])
        cells += [[note]] if note else []
    copy_clipping(cells_clipping(cells, QLocale().decimalPoint()))
