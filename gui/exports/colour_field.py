"""A colour that is picked from a palette, or typed as its code."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QColorDialog, QWidget

from engine.errors import InputError
from engine.figures.house import checked_colour
from gui.theme.theme import set_look
from gui.widgets.basics import button, line_edit, row


class ColourField(QWidget):
    """While it is empty, the usual colour stands."""

    edited = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self._code = line_edit(name)
        self._code.setFixedWidth(self.fontMetrics().horizontalAdvance("#DDDDDD") + 20)
        self._code.textEdited.connect(self._follow)
        self._swatch = button("", self._pick)
        self._swatch.setAccessibleName(f"Pick: {name}")
        self._swatch.setToolTip("Pick a colour")
        self._swatch.setFixedWidth(36)
        self.setLayout(row(self._swatch, self._code, spacing=4))

    @property
    def colour(self) -> str:
        """Empty unless a colour was given."""
        return "" if self.mistake or not self._code.text().strip() else checked_colour(self._code.text())

    @property
    def mistake(self) -> str:
        try:
            checked_colour(self._code.text().strip() or "#000")
        except InputError as error:
            return error.message
        return ""

    def show_colour(self, colour: str) -> None:
        self._code.setText(colour)
        self._paint()

    def show_usual(self, colour: str) -> None:
        self._code.setPlaceholderText(colour)
        self._paint()

    def _paint(self) -> None:
        swatch = QPixmap(32, 32)
        swatch.fill(QColor(self.colour or self._code.placeholderText()))
        self._swatch.setIcon(QIcon(swatch))
        set_look(self._code, "wrong" if self.mistake else "")

    def _follow(self) -> None:
        self._paint()
        self.edited.emit()

    def _pick(self) -> None:
        def take(colour: QColor) -> None:
            self._code.setText(colour.name())
            self._follow()

        dialog = QColorDialog(QColor(self.colour or self._code.placeholderText()), self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(take)
        dialog.open()
