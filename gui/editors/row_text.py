"""The field of a worksheet's row. It grows to hold its text, and colours the names of other rows."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QResizeEvent, QSyntaxHighlighter, QTextDocument

from engine.formulas.everyday import mentions
from gui.theme.theme import THEME
from gui.widgets.basics import ENTER_KEYS
from gui.widgets.fields import has_left
from gui.widgets.text_area import TextArea, text_units

_MOST_LINES = 12
_PADDING = 14  # pixels


class _Highlighter(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self.names: Sequence[str] = ()
        THEME.changed.connect(self.rehighlight)

    def highlightBlock(self, text: str) -> None:
        for _, start, end in mentions(text, self.names):
            self.setFormat(text_units(text[:start]), text_units(text[start:end]), QColor(THEME.colours["accent"]))


class RowText(TextArea):
    edited = Signal(str, object)  # the text, and a gesture
    left = Signal()

    def __init__(self) -> None:
        super().__init__("")
        self._typed = ""
        self._highlighter = _Highlighter(self.document())
        self.document().setDocumentMargin(2)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(60)
        self.textChanged.connect(self._fit)
        self.textChanged.connect(self._report)
        self._fit()

    def _fit(self) -> None:
        document, line = self.document(), self.fontMetrics().lineSpacing()
        blocks = map(document.findBlockByNumber, range(min(document.blockCount(), _MOST_LINES)))
        lines = round(sum(self.blockBoundingRect(block).height() for block in blocks) / line - 0.3)
        self.setFixedHeight(min(max(lines, 1), _MOST_LINES) * line + _PADDING)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _report(self) -> None:
        if (text := self.toPlainText()) != self._typed:  # colouring counts as a change too
            self._typed = text
            self.edited.emit(text, self.gesture)

    def show_text(self, text: str) -> None:
        if text != self._typed:
            self._typed = text
            self.setPlainText(text)
            self.moveCursor(self.textCursor().MoveOperation.End)

    def show_names(self, names: Sequence[str]) -> None:
        if names != self._highlighter.names:
            self._highlighter.names = names
            self._highlighter.rehighlight()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.gesture = object()
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if has_left(event):
            self.left.emit()
