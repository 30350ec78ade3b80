"""Puts pictures, rich text and cells on the clipboard."""

import io
import sys
from typing import NamedTuple

from PySide6.QtCore import QLocale, QMimeData, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QTableView

from engine.reports.cells import Clipping, cells_clipping
from gui.exports.mac_pasteboard import put_on_pasteboard

_WINDOWS_RTF = ('application/x-qt-windows-mime;value="Rich Text Format"',)
_OTHER_RTF = ("text/rtf", "application/rtf", "text/richtext")  # programs on X11 and Wayland differ


class Bitmap(NamedTuple):
    """One picture in the forms that the clipboard needs. `tiff` is made only on macOS."""

    png: bytes
    image: QImage
    tiff: bytes


def _on_a_mac() -> bool:
    return QApplication.platformName() == "cocoa"


def bitmap_of(png: bytes) -> Bitmap:
    """This may be called on any thread."""
    tiff = io.BytesIO()
    if _on_a_mac():
        from PIL import Image

        with Image.open(io.BytesIO(png)) as picture:
            picture.save(tiff, "TIFF", dpi=tuple(map(round, picture.info["dpi"])), compression="tiff_lzw")
    return Bitmap(png, QImage.fromData(png), tiff.getvalue())


def copy_picture(bitmap: Bitmap) -> None:
    """Some programs take only pixels. The others get a file, which knows its size on paper."""
    if _on_a_mac() and put_on_pasteboard({"public.png": bitmap.png, "public.tiff": bitmap.tiff}):
        return
    content = QMimeData()
    content.setImageData(bitmap.image)
    content.setData("image/png", bitmap.png)
    QApplication.clipboard().setMimeData(content)


def copy_clipping(clipping: Clipping) -> None:
    """Rich Text Format is offered first, since a word processor may drop the picture in HTML."""
    if clipping.rtf and _on_a_mac():
        texts = {"public.html": clipping.html.encode(), "public.utf8-plain-text": clipping.text.encode()}
        if put_on_pasteboard({"public.rtf": clipping.rtf, **texts}):
            return
    content = QMimeData()
    if clipping.rtf:
        for kind in _WINDOWS_RTF if sys.platform == "win32" else _OTHER_RTF:
            content.setData(kind, clipping.rtf)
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
