"""A short message in a dialog that does not hold up the event loop."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget


def tell(parent: QWidget, title: str, message: str) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.Warning, title, "", parent=parent.window())
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{title}.\n\n{message}")
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box
